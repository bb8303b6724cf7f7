#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

constexpr llvm::StringRef kLog = "sdk.jsonl";

bool holds_the_record(llvm::StringRef line) {
  llvm::StringRef rest = line.split("antithesis_setup").second.ltrim("\\\"' ");
  if (!rest.consume_front(":") || line.contains("grep")) return false;
  rest = rest.ltrim();
  return rest.empty() || rest.starts_with("{");
}

bool prints(llvm::StringRef line) {
  return line.starts_with("echo ") || line.starts_with("printf ") || line.starts_with("cat ") ||
         line.starts_with("print(");
}

// From the first redirection into a file to the end of the line, or "".
llvm::StringRef target_of(llvm::StringRef line) {
  size_t at = line.find('>');
  while (line.substr(at).starts_with(">&")) at = line.find('>', at + 1);
  return line.substr(std::min(at, line.find("tee ")));
}

bool may_write_to_the_log(const ShellLine& line) {
  return target_of(line.text).contains(kLog) || target_of(line.text).contains('$');
}

// The word that ends the here-document which the line opens, or "".
llvm::StringRef here_document_end(llvm::StringRef line) {
  return line.split("<<").second.ltrim("- \\\"'").take_while(
      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

// As in `python3 -c`, or a here-document. A shell function of that name is something else.
bool calls_the_python_sdk(llvm::StringRef line) {
  const llvm::StringRef after_name = line.split("setup_complete(").second;
  return !after_name.empty() && !prints(line) && !after_name.ltrim(") ").ends_with("{");
}

void add_shell_signals(const std::vector<ShellLine>& lines, std::vector<Location>& calls) {
  const bool writes = std::ranges::any_of(lines, may_write_to_the_log);
  // A group's or a function's output may be sent there as a whole.
  const bool redirects_output = std::ranges::any_of(lines, [](const ShellLine& line) {
    return !prints(line.text) && target_of(line.text).contains(kLog);
  });
  const bool imports_sdk = std::ranges::any_of(lines, [](const ShellLine& line) {
    return !prints(line.text) &&
           (contains(line.text, "from antithesis") || contains(line.text, "import antithesis"));
  });
  const ShellLine* statement = nullptr;
  llvm::StringRef end;
  for (const ShellLine& line : lines) {
    if (end.empty()) {
      statement = &line;
      end = here_document_end(line.text);
    } else if (line.text == end) {
      end = "";
    }
    // An odd quote means that the statement goes on below, and may be redirected there.
    const bool only_prints = prints(statement->text) && !may_write_to_the_log(*statement) &&
                             !redirects_output &&
                             std::ranges::count(statement->text, '\'') % 2 == 0;
    if (only_prints) continue;
    if ((writes && holds_the_record(line.text)) ||
        (imports_sdk && calls_the_python_sdk(line.text))) {
      calls.push_back({.line = line.number});
    }
  }
}

// A Python command may write the record without the SDK.
void add_python_records(llvm::StringRef text, std::vector<Location>& calls) {
  if (!text.contains(kLog) || !(text.contains("\"a\"") || text.contains("'a'"))) return;
  int number = 0;
  for (const llvm::StringRef raw : llvm::split(text, '\n')) {
    ++number;
    const llvm::StringRef line = raw.split('#').first;
    const bool is_code = line.contains("write(") || line.contains("dump") || line.contains("= {");
    if (is_code && holds_the_record(line)) calls.push_back({.line = number});
  }
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    std::vector<Location> calls = facts.setup_calls;
    add_shell_signals(shell_lines_of(facts), calls);
    if (facts.shebang && facts.shebang->runs_python()) add_python_records(facts.text, calls);
    for (Location& call : calls) {
      call.file = facts.command.path;
      findings.push_back(
          {.place = {call},
           .message = "this command signals setup_complete, but starts only after that signal",
           .help = "Send it from the container's entry point, once the system is ready."});
    }
  }
}

}  // namespace

constinit const Rule kSetupCompleteInCommand = {
    .id = "setup-complete-in-command",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .summary = "A test command signals that setup is complete",
    .why =
        "The platform starts commands only after that signal. If nothing else sends it, the test "
        "never begins.",
    .details =
        "It reports a Python or shell command that calls the Python SDK's `setup_complete`, or "
        "writes an `antithesis_setup` record to the log. A mention in a comment or a message does "
        "not count.",
    .example_language = "python",
    .bad =
        "# first_prepare.py\n"
        "wait_for_database()\n"
        "setup_complete({})",
    .good =
        "# entrypoint.py\n"
        "wait_for_database()\n"
        "setup_complete({})",
    .check = check,
};

}  // namespace assertcat::audit

#include <llvm/ADT/StringExtras.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

// A Python command may write the record without the SDK.
void add_python_records(llvm::StringRef text, std::vector<Location>& calls) {
  if (!text.contains("sdk.jsonl") || !(text.contains("\"a\"") || text.contains("'a'"))) return;
  int number = 0;
  for (const llvm::StringRef raw : llvm::split(text, '\n')) {
    ++number;
    const llvm::StringRef line = raw.split('#').first;
    const bool is_code = line.contains("write(") || line.contains("dump") || line.contains("= {");
    if (is_code && holds_setup_record(line)) calls.push_back({.line = number});
  }
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    std::vector<Location> calls = facts.setup_calls;
    for (const int line : facts.shell.setup_signals) calls.push_back({.line = line});
    if (const std::optional<int> line = facts.shell.hides_setup)
      findings.push_back(about_unparsed_script(facts, *line, "setup_complete"));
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
    .premise = Premise::kContent,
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

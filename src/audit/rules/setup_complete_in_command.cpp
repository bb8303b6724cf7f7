#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

bool holds_the_record(llvm::StringRef line) {
  const llvm::StringRef after_key = line.split("antithesis_setup").second;
  return after_key.ltrim("\\\"' ").starts_with(":") && !line.contains("grep");
}

bool writes_to_the_log(const ShellLine& line) {
  const llvm::StringRef text = line.text;
  const llvm::StringRef target = text.substr(std::min(text.find('>'), text.find("tee ")));
  return target.contains("sdk.jsonl") || target.contains('$');
}

void check(const Facts& /*facts*/, const Survey& survey, Findings& findings) {
  for (const CommandFacts& facts : survey.commands) {
    std::vector<Location> calls = facts.setup_calls;
    const std::vector<ShellLine> lines = shell_lines_of(facts);
    if (std::ranges::any_of(lines, writes_to_the_log)) {
      for (const ShellLine& line : lines) {
        if (holds_the_record(line.text)) calls.push_back({.line = line.number});
      }
    }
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
        "It reports a call of the SDK's `setup_complete` in a Python command, and a shell command "
        "that writes an `antithesis_setup` record. A mention in a comment or a message does not "
        "count.",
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

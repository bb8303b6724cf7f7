#include <llvm/ADT/StringRef.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

bool is_bare_guard(llvm::StringRef line) {
  constexpr llvm::StringRef kVariable = "ANTITHESIS_STOP_FAULTS";
  line = line.rtrim("; ");
  auto [test, rest] = line.split("&&");
  test = test.substr(test.rfind(';') + 1).ltrim();
  const bool is_test = test.starts_with("[") || test.starts_with("test ");
  const bool is_negated = test.contains("-z ") != test.contains("! ");
  // A group in braces or parentheses is one command, whatever it holds.
  const bool is_group = rest.ltrim().starts_with("{") || rest.ltrim().starts_with("(");
  const llvm::StringRef after_call = is_group ? rest.substr(rest.find_last_of("})")) : rest;
  const bool goes_on = after_call.contains("||") || after_call.contains(';') || rest.ends_with("&");
  return is_test && !is_negated && test.contains(kVariable) && rest.contains(kVariable) && !goes_on;
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    std::vector<ShellLine> lines = shell_lines_of(facts);
    // These hand on the status of the line before.
    if (!lines.empty() && (lines.back().text == "exit" || lines.back().text == "exit $?")) {
      lines.pop_back();
    }
    if (lines.empty() || !is_bare_guard(lines.back().text)) continue;
    findings.push_back({.place = {{.file = facts.command.path, .line = lines.back().number}},
                        .message = "the script exits 1 here when ANTITHESIS_STOP_FAULTS is not set",
                        .help = "Write the guard with `if`, or end the script with `exit 0`."});
  }
}

}  // namespace

constinit const Rule kStopFaultsGuard = {
    .id = "stop-faults-guard",
    .severity = Severity::kWarning,
    .topic = Topic::kCommands,
    .summary = "The guard around `ANTITHESIS_STOP_FAULTS` is a script's last line",
    .why =
        "A script exits with the status of its last line. Where the variable is not set, as on "
        "your own machine, the guard is false and the command fails.",
    .details = "The same guard is fine anywhere else in the script.",
    .example_language = "sh",
    .bad = "[ \"$ANTITHESIS_STOP_FAULTS\" ] && \"$ANTITHESIS_STOP_FAULTS\" 30",
    .good = "if [ \"$ANTITHESIS_STOP_FAULTS\" ]; then \"$ANTITHESIS_STOP_FAULTS\" 30; fi",
    .check = check,
};

}  // namespace assertcat::audit

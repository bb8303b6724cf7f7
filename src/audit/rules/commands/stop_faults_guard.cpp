#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    if (const std::optional<int> line = facts.shell.hides_guard)
      findings.push_back(about_unparsed_script(facts, *line, "ANTITHESIS_STOP_FAULTS"));
    if (!facts.shell.last_guard) continue;
    findings.push_back({.place = {{.file = facts.command.path, .line = *facts.shell.last_guard}},
                        .message = "the script exits 1 here when ANTITHESIS_STOP_FAULTS is not set",
                        .help = "Write the guard with `if`, or end the script with `exit 0`."});
  }
}

}  // namespace

constinit const Rule kStopFaultsGuard = {
    .id = "stop-faults-guard",
    .severity = Severity::kWarning,
    .topic = Topic::kCommands,
    .premise = Premise::kContent,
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

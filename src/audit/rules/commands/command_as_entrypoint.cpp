#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    if (!facts.is_entry_point) continue;
    findings.push_back(
        {.place = {{.file = facts.command.path}},
         .message = "the container starts with this test command",
         .help =
             "The platform runs commands itself. Start with something that keeps running, such as:",
         .paste = {R"(ENTRYPOINT ["sleep", "infinity"])"},
         .paste_into = PasteInto::kDockerfile});
  }
}

}  // namespace

constinit const Rule kCommandAsEntrypoint = {
    .id = "command-as-entrypoint",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kInTheFile,
    .about = About::kStart,
    .summary = "The image's entry point is a test command",
    .why =
        "The command then runs at start-up, before setup is complete and outside the schedule, and "
        "the container stops when it ends.",
    .details =
        "It needs `--image`. Shells, interpreters and init programs before the command are seen "
        "through.",
    .example_language = "dockerfile",
    .bad = "ENTRYPOINT [\"/opt/antithesis/test/v1/shop/parallel_driver_buy.py\"]",
    .good = "ENTRYPOINT [\"sleep\", \"infinity\"]",
    .check = check,
};

}  // namespace assertcat::audit

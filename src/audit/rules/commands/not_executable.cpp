#include <fmt/core.h>

#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    if (facts.why_not_executable.empty()) continue;
    const bool is_folder = !facts.closed_folder.empty();
    findings.push_back(
        {.place = {{.file = facts.command.path}},
         .message = "the command " + facts.why_not_executable,
         .help = !project.scope.is_whole_system ? "Give it the permission:"
                 : !project.scope.config || project.scope.config->user.empty()
                     ? "Add to the Dockerfile:"
                     : "Add to the Dockerfile, before USER:",
         .paste = {fmt::format("{}chmod a+rx {}", project.scope.is_whole_system ? "RUN " : "",
                               shell_word(is_folder ? facts.closed_folder : facts.command.path))},
         .paste_into = PasteInto::kDockerfileAsRoot});
  }
}

}  // namespace

constinit const Rule kNotExecutable = {
    .id = "not-executable",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kInTheFile,
    .premise = Premise::kMode,
    .summary = "A test command lacks the permission to run",
    .why = "The platform starts the file itself, as the image's default user, and that fails.",
    .details =
        "With `--image` the permissions are judged for the image's user, who must also be able to "
        "read a script and to enter its folders. Otherwise any execute bit will do.",
    .example_language = "dockerfile",
    .bad = "COPY shop/ /opt/antithesis/test/v1/shop/",
    .good = "COPY --chmod=755 shop/ /opt/antithesis/test/v1/shop/",
    .check = check,
};

}  // namespace assertcat::audit

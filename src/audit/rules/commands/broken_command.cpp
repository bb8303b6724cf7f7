#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const StrayEntry& stray : project.templates.strays) {
    if (stray.type != StrayEntry::Type::kBroken) continue;
    findings.push_back({.place = {{.file = stray.path}},
                        .message = "it " + stray.detail,
                        .help = "Put the file itself there, or a link to where it really is."});
  }
  for (const CommandFacts& facts : project.commands) {
    if (facts.read_error.empty()) continue;
    findings.push_back({.place = {{.file = facts.command.path}},
                        .message = "it cannot be read: " + facts.read_error,
                        .help = "Make it readable."});
  }
}

}  // namespace

constinit const Rule kBrokenCommand = {
    .id = "broken-command",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kNever,
    .premise = Premise::kTarget,
    .about = About::kLink,
    .summary = "A test command is a dangling link, or no file at all",
    .why = "There is nothing that the platform could start.",
    .details = "It also reports a command or a template that cannot be read.",
    .example_language = "dockerfile",
    .bad = "RUN ln -s /build/out/load /opt/antithesis/test/v1/shop/parallel_driver_load",
    .good = "COPY --from=build /build/out/load /opt/antithesis/test/v1/shop/parallel_driver_load",
    .check = check,
};

}  // namespace assertcat::audit

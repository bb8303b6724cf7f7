#include <fmt/core.h>

#include "audit/program_groups.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  if (is_for_another_platform(project)) {
    findings.push_back(
        {.place = {{.file = "/"}},
         .message = fmt::format("the image is for {}", project.scope.config->platform),
         .help = "Build it with `--platform linux/amd64`, and name no other platform in FROM."});
    return;
  }
  ProgramGroups by_architecture;
  for (const ProgramFacts& program : project.programs.all) {
    if (program.architecture.empty() || program.architecture == programs::kPlatformArchitecture ||
        program.start == ProgramFacts::Start::kUnknown) {
      continue;
    }
    by_architecture[program.architecture].push_back(&program);
  }
  for (const auto& [architecture, group] : by_architecture) {
    findings.push_back(
        {.place = {group.front()->location},
         .message = fmt::format("{} {} built for {}", names_of(group),
                                group.size() == 1 ? "is" : "are", architecture),
         .help = "Build for amd64: with GOARCH=amd64, with `--target x86_64-unknown-linux-gnu`, or "
                 "in a stage that has `FROM --platform=linux/amd64`.",
         .subjects = subjects_of(group)});
  }
}

}  // namespace

constinit const Rule kWrongArchitecture = {
    .id = "wrong-architecture",
    .severity = Severity::kError,
    .topic = Topic::kPrograms,
    .suppression = Suppression::kNever,
    .about = About::kProgram,
    .summary = "An image, a command or an entry point is not amd64",
    .why =
        "Antithesis runs only amd64 and emulates nothing else. A build on an ARM machine works "
        "there, and fails with \"exec format error\" on the platform.",
    .details =
        "It judges the image's platform, each test command, the entry point, and the interpreters "
        "that their `#!` lines name. Other programs in the image may be for any machine. In a "
        "Dockerfile it goes by `FROM --platform` and `GOARCH`, where they are written out.",
    .example_language = "dockerfile",
    .bad = "FROM --platform=linux/arm64 debian:12",
    .good = "FROM --platform=linux/amd64 debian:12",
    .check = check,
};

}  // namespace assertcat::audit

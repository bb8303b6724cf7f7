#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/program_groups.h"
#include "audit/rules/rules.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

using programs::LoadFault;
using Type = LoadFault::Type;

std::string describe(const LoadFault& fault) {
  const std::string name = fault.needed_by.empty()
                               ? fault.name
                               : fmt::format("{} (for {})", fault.name, fault.needed_by);
  switch (fault.type) {
    case Type::kNoLoader:
      return fmt::format("the loader {} is not in the image", name);
    case Type::kNoLibrary:
      return fmt::format("{} is not in the image", name);
    case Type::kNotSearched:
      return fmt::format("{} is in {}, where the loader does not look", name,
                         parent_of(fault.found_at));
    case Type::kNotCached:
      return fmt::format("{} is in {}, but not in the loader's cache", name,
                         parent_of(fault.found_at));
    case Type::kNoVersion:
      break;
  }
  return fmt::format("{} lacks the version {}", fault.found_at, name);
}

Finding advise(const Project& project, const LoadFault& fault) {
  if (fault.name == programs::kVoidstar) {
    return {.help =
                "The platform supplies its own, so only runs elsewhere fail. Ship the library "
                "that it was linked against:",
            .paste = {fault.found_at.empty()
                          ? "COPY libvoidstar.so /usr/lib/libvoidstar.so"
                          : fmt::format("RUN cp {} /usr/lib/", shell_word(fault.found_at))},
            .paste_into =
                fault.found_at.empty() ? PasteInto::kDockerfile : PasteInto::kDockerfileAsRoot,
            .severity = Severity::kWarning};
  }
  if (fault.type == Type::kNoLoader) {
    return {.help = "Use a base image with the same C library as the one that built it."};
  }
  if (fault.type == Type::kNoVersion) {
    return {.help = "Use a base image at least as new as the one that built it."};
  }
  if (fault.type == Type::kNoLibrary) {
    return {.help = "Install what is missing, or copy it from the stage that built the program."};
  }
  Finding finding{.help = "Add to the Dockerfile:",
                  .paste = {"RUN ldconfig"},
                  .paste_into = PasteInto::kDockerfileAsRoot};
  if (fault.type == Type::kNotSearched) {
    finding.paste = {fmt::format("ENV LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                                 shell_word(parent_of(fault.found_at)))};
    finding.paste_into = PasteInto::kDockerfile;
  }
  if (!project.scope.config) {
    finding.help = "A folder does not show LD_LIBRARY_PATH. Unless that names it, add:";
    finding.severity = Severity::kNote;
  }
  return finding;
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  if (is_for_another_platform(project)) return;
  ProgramGroups by_cause;
  std::map<std::string, const LoadFault*> gravest;
  for (const ProgramFacts& program : project.programs.all) {
    if (program.load_faults.empty()) continue;
    std::vector<std::string> causes;
    causes.reserve(program.load_faults.size());
    for (const LoadFault& fault : program.load_faults) causes.push_back(describe(fault));
    const std::string cause = llvm::join(causes, "; ");
    by_cause[cause].push_back(&program);
    gravest[cause] = &*std::ranges::min_element(program.load_faults, {}, [](const LoadFault& one) {
      return std::pair(one.name == programs::kVoidstar,
                       one.type == Type::kNotSearched || one.type == Type::kNotCached);
    });
  }
  for (const auto& [cause, group] : by_cause) {
    Finding finding = advise(project, *gravest[cause]);
    finding.place = {group.front()->location};
    finding.subjects = subjects_of(group);
    finding.message =
        fmt::format("{} cannot start{}: {}", names_of(group),
                    finding.severity == Severity::kWarning ? " outside Antithesis" : "", cause);
    findings.push_back(std::move(finding));
  }
}

}  // namespace

constinit const Rule kMissingLibrary = {
    .id = "missing-library",
    .severity = Severity::kError,
    .topic = Topic::kPrograms,
    .suppression = Suppression::kNever,
    .about = About::kProgram,
    .summary = "A program's loader, or a library that it needs, is not in the image",
    .why =
        "The program never starts, so none of its assertions is declared. Without its loader, the "
        "error is \"no such file or directory\" for a file that is there.",
    .details =
        "It searches as the program's own loader does, glibc's or musl's, for commands, the entry "
        "point and their interpreters. A program that uses an SDK and that something else starts "
        "is reported only for what is nowhere in the image. A missing `libvoidstar.so` is a "
        "warning, since the platform puts its own in /usr/lib.",
    .example_language = "dockerfile",
    .bad =
        "RUN go build -race -o /driver .\n"
        "FROM gcr.io/distroless/static-debian12\n"
        "COPY --from=build /driver /opt/antithesis/test/v1/main/serial_driver_keys",
    .good =
        "RUN go build -race -o /driver .\n"
        "FROM debian:12\n"
        "COPY --from=build /driver /opt/antithesis/test/v1/main/serial_driver_keys",
    .check = check,
};

}  // namespace assertcat::audit

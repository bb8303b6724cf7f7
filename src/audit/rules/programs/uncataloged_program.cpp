#include <fmt/core.h>

#include "audit/program_groups.h"
#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "languages/registry.h"

namespace assertcat::audit {
namespace {

using programs::Declares;

Finding diagnose(Declares declares, const ProgramGroup& group) {
  const bool is_one = group.size() == 1;
  const std::string start = fmt::format("{} {}", names_of(group), is_one ? "asserts" : "assert");
  if (declares == Declares::kNoRustInit) {
    return {.message = fmt::format("{} in Rust, but never {} antithesis_init", start,
                                   is_one ? "calls" : "call"),
            .help = "Make this the first statement of `main`:",
            .paste = {"antithesis_sdk::antithesis_init();"},
            .subjects = subjects_of(group)};
  }
  Finding finding{
      .message = fmt::format("{} in Go, but {} no catalog", start, is_one ? "has" : "have"),
      .help =
          "Register a manifest of the sources, or run the platform's instrumentor before `go "
          "build`, and build packages, not single files:",
      .paste = {"RUN go run github.com/antithesishq/antithesis-sdk-go/tools/"
                "antithesis-go-instrumentor@$(go list -m -f '{{.Version}}' "
                "github.com/antithesishq/antithesis-sdk-go) -assert_only ."}};
  if (declares == Declares::kPerhapsByRawCalls) {
    finding.message += ", unless its own calls of AssertRaw make one";
    finding.severity = Severity::kNote;
  }
  finding.subjects = subjects_of(group);
  return finding;
}

bool may_declare_go(const Project& image) {
  if (image.scope.plan != nullptr) return !image.manifests.empty();
  return image.scope.is_whole_system &&
         llvm::any_of(declared_by_manifest(image), [](const Declaration* declared) {
           const Language* language = language_by_name(declared->location.file);
           return language != nullptr && language->declarer == Language::Declarer::kInstrumentor;
         });
}

void check(const Facts& facts, const Project& project, Findings& findings) {
  // One container may declare for all. A manifest that nothing loads is manifest-not-loaded.
  if (llvm::any_of(facts.projects, [&](const Project& other) {
        return &other != &project && may_declare_go(other);
      })) {
    return;
  }
  std::map<Declares, ProgramGroup> by_cause;
  for (const ProgramFacts& program : project.programs.all) {
    if (program.traces.declares == Declares::kNothingAmiss || program.is_in_a_manifest) continue;
    by_cause[program.traces.declares].push_back(&program);
  }
  for (const auto& [declares, group] : by_cause) {
    Finding finding = diagnose(declares, group);
    finding.place = {group.front()->location};
    std::vector<std::string> steps;
    for (const ProgramFacts* program : group) {
      for (const std::string& step : program->steps_with_catalog) {
        if (!llvm::is_contained(steps, step)) steps.push_back(step);
      }
    }
    if (!steps.empty()) {
      finding.help = "Run the platform's instrumentor first, and build whole packages:";
      finding.paste = std::move(steps);
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

constinit const Rule kUncatalogedProgram = {
    .id = "uncataloged-program",
    .severity = Severity::kWarning,
    .topic = Topic::kPrograms,
    .suppression = Suppression::kNever,
    .about = About::kProgram,
    .summary = "A Go or Rust program asserts, and nothing declares its assertions",
    .why =
        "The platform learns of such an assertion only when it is hit. One that is never reached "
        "is missing from the report, where it should fail.",
    .details =
        "A Go program needs the catalog that the platform's instrumentor generates, or a manifest "
        "in the image. Stripping hides neither fact. A Rust program declares all its assertions "
        "at `antithesis_init` or else at its first hit; it is judged only if it has its symbols "
        "and was built without link-time optimization. In a Dockerfile it judges `go build` and "
        "`go install`, unless an earlier step may have made a catalog, and `cargo build` where no "
        "source calls `antithesis_init`.",
    .example_language = "dockerfile",
    .bad = "RUN go build -o /driver ./cmd/driver",
    .good =
        "RUN antithesis-go-instrumentor -assert_only .\n"
        "RUN go build -o /driver ./cmd/driver",
    .check = check,
};

}  // namespace assertcat::audit

#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/dockerfile_lines.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

Finding about(const Project& project, std::string message, std::string help) {
  return {.place = {{project.scope.scan.image, project.scope.catalog}},
          .message = std::move(message),
          .help = std::move(help),
          .subjects = {"the catalog"}};
}

Finding nothing_asserts(const Facts& facts, const Project& project) {
  Finding finding = about(
      project,
      project.walk.entries.empty()
          ? "the catalog is empty"
          : fmt::format("no assertion was found in the catalog's {}",
                        counted(std::ranges::count_if(project.walk.entries, &WalkEntry::selected),
                                "source file")),
      "Put the code that asserts into it. `assertcat walk` shows what it holds.");
  if (const auto files = lost_files(facts, project);
      !files.empty() && files.front().link == nullptr) {
    finding.help = "Bring in the code that asserts. Add to the Dockerfile:";
    finding.paste = {CatalogLinks(project).line_for(files.front())};
    finding.paste_into = PasteInto::kDockerfileAsRoot;
  }
  return finding;
}

std::string help_for_left_out(const Language& language) {
  return fmt::format(
      "{} `assertcat list` shows each site's reason.",
      language.declarer == Language::Declarer::kProgram
          ? fmt::format("A {} program declares its live sites itself, and needs no manifest.",
                        language.title)
          : "Scan the whole program, with the options of its build.");
}

Finding nothing_to_declare(const Facts& facts, const Project& project) {
  const Catalog& catalog = project.catalog;
  if (!catalog.sites.empty()) {
    return about(project,
                 fmt::format("the manifest would be empty: it leaves out each of the catalog's "
                             "sites, the first for this reason: {}",
                             describe(catalog.sites.front().left_out)),
                 help_for_left_out(*catalog.sites.front().language));
  }
  if (!catalog.unresolved.empty()) {
    return about(project, "the manifest would be empty: no site's message can be known",
                 "Give the assertions constant messages.");
  }
  if (llvm::is_contained(llvm::map_range(catalog.observations, std::mem_fn(&Observation::type)),
                         Observation::Type::kNotRead)) {
    return about(project, "the manifest would be empty: only files that are not read assert",
                 "Scan the compiled form of Java, Kotlin or C#. Records that a program writes "
                 "itself need no manifest.");
  }
  return nothing_asserts(facts, project);
}

bool may_assert(const Project& project) {
  const auto may_hide_sites = [](const Observation& seen) {
    return seen.type != Observation::Type::kSetupComplete;
  };
  return project.has_other_programs || !project.catalog.sites.empty() ||
         !project.catalog.unresolved.empty() ||
         std::ranges::any_of(project.catalog.observations, may_hide_sites);
}

void compare(const Facts& facts, Findings& findings) {
  for (const Project& project : facts.projects) {
    if (project.missing_catalog || may_assert(project)) continue;
    findings.push_back(nothing_asserts(facts, project));
  }
}

void compare_for_manifest(const Facts& facts, Findings& findings) {
  const auto declares = [](const Project& project) {
    return std::ranges::any_of(project.catalog.sites,
                               [](const Site& site) { return site.in_manifest(); });
  };
  if (std::ranges::any_of(facts.projects, declares)) return;
  for (const Project& project : facts.projects)
    findings.push_back(nothing_to_declare(facts, project));
}

constexpr Rule kRule = {
    .id = "empty-catalog",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .premise = Premise::kEmptyCatalog,
    .summary = "Nothing in the catalog asserts",
    .why =
        "An empty catalog declares no property. Usually it was filled from the wrong folder, or "
        "before the code was copied in.",
    .details =
        "It stays quiet where the catalog holds JavaScript, a native program, or "
        "TypeScript that names the SDK, since we do not read those, and where another "
        "finding explains why no assertion was seen. `build` reports it whenever the manifest "
        "would be empty.",
    .example_language = "dockerfile",
    .bad = "RUN mkdir -p /opt/antithesis/catalog",
    .good = "RUN mkdir -p /opt/antithesis/catalog && ln -s /app/shop /opt/antithesis/catalog/shop",
    .compare = compare,
};

}  // namespace

constinit const Rule kEmptyCatalog = kRule;
constinit const Rule kEmptyManifest = [] {
  Rule rule = kRule;
  rule.compare = compare_for_manifest;
  return rule;
}();

}  // namespace assertcat::audit

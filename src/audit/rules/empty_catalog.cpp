#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/catalog_links.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

Finding about(const Survey& survey, std::string message, std::string help) {
  return {.place = {{survey.image, survey.catalog_path}},
          .message = std::move(message),
          .help = std::move(help)};
}

Finding nothing_asserts(const Facts& facts, const Survey& survey) {
  Finding finding = about(
      survey,
      survey.walk.entries.empty()
          ? "the catalog is empty"
          : fmt::format("no assertion was found in the catalog's {}",
                        counted(std::ranges::count_if(survey.walk.entries, &WalkEntry::selected),
                                "source file")),
      "Put the code that asserts into it. `assertcat walk` shows what it holds.");
  if (const auto files = lost_files(facts, survey);
      !files.empty() && files.front().link == nullptr) {
    finding.help = "Bring in the code that asserts. Add to the Dockerfile:";
    finding.paste = {CatalogLinks(survey).line_for(files.front())};
  }
  return finding;
}

Finding nothing_to_declare(const Facts& facts, const Survey& survey) {
  const Catalog& catalog = survey.catalog;
  if (!catalog.sites.empty()) {
    return about(survey,
                 fmt::format("the manifest would be empty: it leaves out each of the catalog's "
                             "sites, the first as it is {}",
                             describe(catalog.sites.front().left_out)),
                 "A C++ program declares its live sites itself, and needs no manifest. `assertcat "
                 "list` shows each site's reason.");
  }
  if (!catalog.unresolved.empty()) {
    return about(survey, "the manifest would be empty: no site's message can be known",
                 "Give the assertions constant messages.");
  }
  if (llvm::is_contained(llvm::map_range(catalog.observations, std::mem_fn(&Observation::type)),
                         Observation::Type::kNotRead)) {
    return about(survey, "the manifest would be empty: only files that are not read assert",
                 "Scan the compiled form of Java, Kotlin or C#. Go, Rust and C programs declare "
                 "their assertions without a manifest.");
  }
  return nothing_asserts(facts, survey);
}

bool may_assert(const Survey& survey) {
  const auto may_hide_sites = [](const Observation& seen) {
    return seen.type != Observation::Type::kSetupComplete;
  };
  return survey.has_other_programs || !survey.catalog.sites.empty() ||
         !survey.catalog.unresolved.empty() ||
         std::ranges::any_of(survey.catalog.observations, may_hide_sites);
}

void compare(const Facts& facts, Findings& findings) {
  if (facts.purpose != Purpose::kBuild) {
    for (const Survey& survey : facts.surveys) {
      if (survey.catalog_fault.empty() && !may_assert(survey))
        findings.push_back(nothing_asserts(facts, survey));
    }
    return;
  }
  const auto declares = [](const Survey& survey) {
    return std::ranges::any_of(survey.catalog.sites,
                               [](const Site& site) { return site.in_manifest(); });
  };
  if (std::ranges::any_of(facts.surveys, declares)) return;
  for (const Survey& survey : facts.surveys) findings.push_back(nothing_to_declare(facts, survey));
}

}  // namespace

constinit const Rule kEmptyCatalog = {
    .id = "empty-catalog",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .silenced = Silenced::kNever,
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

}  // namespace assertcat::audit

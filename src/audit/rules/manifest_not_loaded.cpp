#include <set>

#include <fmt/core.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"
#include "walk/file_language.h"

namespace assertcat::audit {
namespace {

using Property = std::pair<std::string_view, Kind>;

// The manifest may come from a build stage that had other C++ sources and flags.
std::set<std::string_view> files_that_flags_cannot_change(const Survey& survey) {
  std::set<std::string_view> files;
  for (const WalkEntry& entry : survey.walk.entries) {
    if (entry.selected()) files.insert(entry.path);
  }
  for (const auto& site : survey.catalog.unresolved) files.erase(site.location.file);
  for (const auto& seen : survey.catalog.observations) files.erase(seen.location.file);
  return files;
}

std::string why_stale(const Facts& facts, const Survey& survey, const ManifestFacts& manifest) {
  if (!manifest.read_error.empty()) return "it cannot be read: " + manifest.read_error;
  std::set<std::string_view> declared;
  for (const Declaration& declaration : manifest.declarations) declared.insert(declaration.message);
  for (const Site& site : survey.catalog.sites) {
    if (site.language != Language::kCpp && !declared.contains(site.message)) {
      return fmt::format("it is stale: it lacks {} of {}", in_quotes(site.message),
                         to_string(site.location));
    }
  }
  std::set<Property> present;
  for (const Site* site : all_sites(facts)) present.emplace(site->message, site->kind);
  const std::set<std::string_view> certain = files_that_flags_cannot_change(survey);
  for (const Declaration& declaration : manifest.declarations) {
    const std::string& file = declaration.location.file;
    if (present.contains({declaration.message, declaration.kind})) continue;
    if (language_by_name(file) == Language::kCpp && !certain.contains(file)) continue;
    return fmt::format("it is stale: it declares {} as {}, which the code no longer does",
                       in_quotes(declaration.message), name_of(declaration.kind));
  }
  return "";
}

void check_variable(const Survey& survey, const ManifestVariable& variable, Findings& findings) {
  if (variable.value && variable.fault.empty()) return;
  const std::string cause =
      variable.value
          ? fmt::format("{} is {}, which {}", kManifestVariable, *variable.value, variable.fault)
          : fmt::format("the image does not set {}", kManifestVariable);
  for (const ManifestFacts& manifest : survey.manifests) {
    Finding finding{
        .place = {{.file = manifest.file}},
        .message = "the SDK will not load this manifest: " + cause,
        .help = "Add to the Dockerfile:",
        .paste = {fmt::format("ENV {}={}", kManifestVariable, shell_word(manifest.folder))}};
    if (manifest.folder == variable.value) {
      finding.help = "Remove the other subfolders.";
      finding.paste.clear();
    }
    findings.push_back(std::move(finding));
  }
  if (variable.value && survey.manifests.empty()) {
    findings.push_back({.place = {{.file = *variable.value}},
                        .message = "the SDK will load no manifest: " + cause,
                        .help = "Write one there, after the code is copied in:",
                        .paste = {"RUN assertcat build"}});
  }
}

void check(const Facts& facts, const Survey& survey, Findings& findings) {
  if (survey.variable) check_variable(survey, *survey.variable, findings);
  for (const ManifestFacts& manifest : survey.manifests) {
    std::string cause = why_stale(facts, survey, manifest);
    if (cause.empty()) continue;
    findings.push_back(
        {.place = {{.file = manifest.file}},
         .message = std::move(cause),
         .help = "Run `assertcat build` after the last step that changes the code."});
  }
}

}  // namespace

constinit const Rule kManifestNotLoaded = {
    .id = "manifest-not-loaded",
    .severity = Severity::kWarning,
    .topic = Topic::kCatalog,
    .silenced = Silenced::kNever,
    .summary = "The image's manifest is stale, or its environment does not point to it",
    .why =
        "The Python SDK declares what is in the manifest that `ANTITHESIS_ASSERTION_CATALOG` "
        "names. A property that is missing there is never reported as unreached, and one that is "
        "gone from the code fails every run.",
    .details =
        "The environment is known only with `--image`; an entry point that sets the variable or "
        "runs `assertcat register` will do too. A manifest is stale if it lacks a property of the "
        "catalog, or has one that no code in the image has. C++ properties count only where their "
        "source is in the catalog and does not depend on flags.",
    .example_language = "dockerfile",
    .bad =
        "RUN assertcat build -o /opt/antithesis/manifest\n"
        "COPY shop/ /app/shop/",
    .good =
        "ENV ANTITHESIS_ASSERTION_CATALOG=/opt/antithesis/manifest\n"
        "COPY shop/ /app/shop/\n"
        "RUN assertcat build",
    .check = check,
};

}  // namespace assertcat::audit

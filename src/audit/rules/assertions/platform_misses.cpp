#include <map>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "languages/registry.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

struct Miss {
  std::string cause;
  std::string_view fix;
};

using Links = std::unordered_set<std::string_view>;

std::optional<Miss> miss_by_path(const WalkEntry& file, const Links& links) {
  for (std::string_view path = file.path; !path.empty(); path = parent_of(path)) {
    const std::string_view name = file_name_of(path);
    if (links.contains(path)) {
      if (name == path) continue;
      return Miss{fmt::format("{} is a link below the top level", path),
                  "Make that link an entry of the catalog itself"};
    }
    if (path != file.path && (name.starts_with('.') || name.starts_with("__"))) {
      return Miss{fmt::format("it skips the folder {}", path), "Rename the folder"};
    }
  }
  if (file.path.ends_with(".py") || (!file.link.empty() && file.target.ends_with(".py")))
    return std::nullopt;
  return Miss{"the file's name does not end in .py", "Add .py to the file's name"};
}

// A file with several paths is missed only if each of them is.
std::unordered_map<std::string_view, Miss> misses_by_file(const Walk& walked) {
  Links links;
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.link.empty()) links.insert(entry.path);
  }
  std::unordered_map<std::string_view, Miss> misses;
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.selected() || entry.language->form != Language::Form::kInterpreted) continue;
    if (auto miss = miss_by_path(entry, links)) misses.emplace(entry.path, std::move(*miss));
  }
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored == Ignored::kDuplicate && !miss_by_path(entry, links))
      misses.erase(entry.detail);
  }
  return misses;
}

// A language whose sites a manifest declares has no need of the platform's tool.
std::map<Location, const Observation*> phantoms_of(
    const Project& project, const std::vector<const Declaration*>& declarations) {
  std::set<const Language*> registered;
  for (const Declaration* declared : declarations) {
    registered.insert(language_by_name(declared->location.file));
  }
  std::map<Location, const Observation*> phantoms;
  for (const Observation* seen : observations_of(project, Observation::Type::kPhantom)) {
    const Language* language = language_by_name(seen->location.file);
    if (language != nullptr && !registered.contains(language)) phantoms[seen->location] = seen;
  }
  return phantoms;
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  const auto misses = misses_by_file(project.walk);
  const std::vector<const Declaration*> declarations = declared_by_manifest(project);
  auto phantoms = phantoms_of(project, declarations);
  std::unordered_set<std::string_view> declared = messages_of(declarations);
  for (const Site& site : project.catalog.sites) {
    if (site.declares_itself) declared.insert(site.message);
  }
  std::set<Location> reported = bad_calls_of(project);
  for (const Site& site : project.catalog.sites) {
    if (site.language->platform_tool.empty() || !site.in_manifest() ||
        declared.contains(site.message))
      continue;
    const auto by_path = misses.find(site.location.file);
    if (by_path == misses.end() && site.platform_miss.empty()) continue;
    if (!reported.insert(site.location).second) continue;
    const Miss miss = by_path != misses.end()
                          ? by_path->second
                          : Miss{std::string(site.platform_miss),
                                 "Call the SDK directly, with a literal as the positional message"};
    const auto phantom = phantoms.extract(site.location);
    findings.push_back(
        {.place = {site.location},
         .message = fmt::format("the platform's {} misses {}: {}{}", site.language->platform_tool,
                                in_quotes(site.message), miss.cause,
                                phantom ? "; it declares " + phantom.mapped()->detail : ""),
         .help = site.assertion == nullptr
                     ? "Declare it with `assertcat build` and `register`, or by a raw call with "
                       "`hit` false."
                     : fmt::format("{}, or declare it with `assertcat build` and `register`.",
                                   miss.fix)});
    if (site.platform_miss.empty()) findings.back().premise = Premise::kCatalogPaths;
  }
  for (const auto& [location, phantom] : phantoms) {
    findings.push_back(
        {.place = {location},
         .message = fmt::format("the platform's {} would declare {}",
                                language_by_name(location.file)->platform_tool, phantom->detail),
         .help = "Give this call a literal message, or declare the assertions with `assertcat "
                 "build` and `register` instead."});
  }
}

}  // namespace

constinit const Rule kPlatformMisses = {
    .id = "platform-misses",
    .severity = Severity::kWarning,
    .topic = Topic::kAssertions,
    .summary = "The platform's own tool would miss a Python or Go assertion, or make one up",
    .why =
        "Its Python scanner and Go instrumentor take little but plain calls with a literal "
        "message. "
        "Unless a manifest from `assertcat build` is registered, a missed assertion is not "
        "declared, and nothing fails if it is never reached. Where the instrumentor cannot read a "
        "message it makes one up, which is never hit.",
    .details =
        "The scanner also skips files not named `.py`, folders whose names start with `.` or `__`, "
        "and links below the top level of the catalog; the instrumentor skips other modules. With "
        "`--root` or `--image`, what the image's manifest declares is not reported. Elsewhere, if "
        "you rely on the manifest, turn the rule off with `ignore = [\"platform-misses\"]`.",
    .example_language = "python",
    .bad =
        "PAID = \"an order was paid\"\n"
        "reachable(PAID, {})",
    .good = "reachable(\"an order was paid\", {})",
    .check = check,
};

}  // namespace assertcat::audit

#include "audit/queries.h"

#include <map>

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::audit {

std::vector<const Observation*> observations_of(const Project& project, Observation::Type type) {
  std::vector<const Observation*> found;
  for (const Catalog* catalog : {&project.catalog, &project.outside}) {
    for (const Observation& seen : catalog->observations) {
      if (seen.type == type) found.push_back(&seen);
    }
  }
  return found;
}

std::set<Location> bad_calls_of(const Project& project) {
  std::set<Location> places;
  for (const Observation* seen : observations_of(project, Observation::Type::kBadCall)) {
    places.insert(seen->location);
  }
  return places;
}

bool is_named_by_variable(const Project& project, const ManifestFacts& manifest) {
  if (!project.scope.config) return false;
  const auto value = project.scope.config->environment.find(std::string(kManifestVariable));
  return value != project.scope.config->environment.end() && !value->second.empty() &&
         is_within(manifest.file, value->second);
}

std::vector<const Declaration*> declared_by_manifest(const Project& project) {
  const auto& registration = project.registration;
  const bool may_register = !registration || (registration->is_run && registration->fault.empty());
  std::vector<const Declaration*> declarations;
  for (const ManifestFacts& manifest : project.manifests) {
    if (!may_register && !is_named_by_variable(project, manifest)) continue;
    for (const Declaration& declared : manifest.declarations) declarations.push_back(&declared);
  }
  return declarations;
}

std::unordered_set<std::string_view> messages_of(
    const std::vector<const Declaration*>& declarations) {
  std::unordered_set<std::string_view> messages;
  for (const Declaration* declaration : declarations) messages.insert(declaration->message);
  return messages;
}

std::vector<const Site*> all_sites(const Facts& facts) {
  std::vector<const Site*> sites;
  for (const auto part : {&Project::catalog, &Project::outside}) {
    for (const Project& project : facts.projects) {
      for (const Site& site : (project.*part).sites) sites.push_back(&site);
    }
  }
  return sites;
}

std::vector<std::vector<const Site*>> shared_messages(const Facts& facts) {
  struct Seen {
    const Site* first;
    std::optional<size_t> group;
  };
  const std::vector<const Site*> sites = all_sites(facts);
  llvm::DenseMap<llvm::StringRef, Seen> messages(sites.size());
  std::vector<std::vector<const Site*>> groups;
  for (const Site* site : sites) {
    Seen& seen = messages.try_emplace(site->message, Seen{site}).first->second;
    if (seen.first == site || site->message.empty()) continue;
    if (!seen.group) {
      seen.group = groups.size();
      groups.push_back({seen.first});
    }
    groups[*seen.group].push_back(site);
  }
  return groups;
}

std::vector<LostFile> lost_files(const Facts& facts, const Project& project) {
  if (project.outside.sites.empty() && project.outside.unresolved.empty()) return {};
  llvm::DenseSet<llvm::StringRef> cataloged;
  for (const Project& any : facts.projects) {
    // What a checkout's images compile is in none of their catalogs.
    if (project.scope.is_whole_system && !any.scope.is_whole_system) continue;
    for (const Site& site : any.catalog.sites) cataloged.insert(site.message);
  }
  const std::unordered_set<std::string_view> declared = messages_of(declared_by_manifest(project));
  std::map<std::string_view, LostFile> by_path;
  const auto add = [&](const auto& site, std::string subject) {
    if (is_within_any(site.location.file, project.excluded)) return;
    LostFile& file = by_path.try_emplace(site.location.file, LostFile{site.location, site.language})
                         .first->second;
    file.first = std::min(file.first, site.location);
    file.subjects.push_back(std::move(subject));
  };
  for (const Site& site : project.outside.sites) {
    if (!cataloged.contains(site.message) && !declared.contains(site.message))
      add(site, in_quotes(site.message));
  }
  for (const UnresolvedSite& site : project.outside.unresolved)
    add(site, "a call whose message is not known");

  std::map<std::string_view, const IgnoredLink*> links;
  for (const IgnoredLink& link : project.ignored_links) links.try_emplace(link.real_target, &link);
  std::vector<LostFile> files;
  for (auto& [path, file] : by_path) {
    for (auto above = path; above.size() > 1 && file.link == nullptr; above = parent_of(above)) {
      if (const auto link = links.find(above); link != links.end()) file.link = link->second;
    }
    files.push_back(std::move(file));
  }
  return files;
}

Finding about_unparsed_script(const CommandFacts& facts, int line, std::string_view subject) {
  return {.place = {{.file = facts.command.path, .line = line}},
          .message = fmt::format(
              "its use of {} was not checked: this shell syntax is not understood", subject),
          .help = "Check it by hand, or move this line to a helper.",
          .severity = Severity::kNote};
}

}  // namespace assertcat::audit

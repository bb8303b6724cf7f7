#include "languages/cpp/schedule/merge.h"

#include <algorithm>
#include <set>

namespace assertcat::cpp {
namespace {

using Type = Observation::Type;

// Keeps, of the items with one key, the least by `rank`.
template <class T>
void keep_one_each(std::vector<T>& items, auto key, auto rank) {
  std::ranges::sort(items, {},
                    [&](const T& item) { return std::tuple_cat(key(item), rank(item)); });
  const auto repeats = std::ranges::unique(items, {}, key);
  items.erase(repeats.begin(), repeats.end());
}

// What both languages compile is C.
std::tuple<bool> rank_of_language(const auto& site) { return {site.language != &kCLanguage}; }

void settle_observations(Catalog& catalog, const std::set<Location>& accounted) {
  std::set<std::string> live_files;
  for (const Site& site : catalog.sites) live_files.insert(site.location.file);
  std::ranges::sort(catalog.observations);
  std::set<std::string> off_files;
  std::vector<Observation> kept;
  for (Observation& observation : catalog.observations) {
    const Location& location = observation.location;
    if (observation.type == Type::kSdkCompiledOut) {
      if (live_files.contains(location.file) || accounted.contains(location) ||
          !off_files.insert(location.file).second) {
        continue;
      }
    } else if (observation.type == Type::kInactiveSite) {
      const bool repeats = !kept.empty() && kept.back().location == location &&
                           kept.back().type == Type::kInactiveSite;
      if (repeats || accounted.contains(location)) continue;
    }
    kept.push_back(std::move(observation));
  }
  catalog.observations = std::move(kept);
}

}  // namespace

bool RepeatFilter::Less::operator()(const Site* a, const Site* b) const {
  const auto fields = [](const Site* site) {
    return std::tie(site->location, site->message, site->kind, site->call, site->left_out,
                    site->language, site->class_name, site->function, site->condition, site->via);
  };
  return fields(a) < fields(b);
}

void RepeatFilter::drop_from(Reading& reading, const File& unit) {
  static_assert(std::is_nothrow_move_constructible_v<Reading>, "a vector would copy the sites");
  // Whether those are linked is still to be decided, for each reading.
  if (!reading.static_functions.empty()) return;
  std::vector<Site>& sites = reading.catalog.sites;
  const auto is_in_header = [&](const Site& site) { return site.location.file != unit.path; };
  if (llvm::none_of(sites, is_in_header)) return;
  const std::lock_guard lock(mutex_);
  if (std::erase_if(sites, [&](const Site& site) { return kept_.contains(&site); }) > 0)
    sites.shrink_to_fit();
  for (const Site& site : sites) {
    if (is_in_header(site)) kept_.insert(&site);
  }
}

Catalog merge(std::vector<Reading> readings) {
  Catalog catalog;
  for (Reading& reading : readings) catalog.append(std::move(reading.catalog));
  keep_one_each(
      catalog.sites,
      [](const Site& site) { return std::tie(site.location, site.message, site.kind, site.call); },
      [](const Site& site) {
        return std::tuple_cat(std::tie(site.left_out), rank_of_language(site),
                              std::tie(site.class_name, site.function, site.condition, site.via));
      });

  std::set<Location> accounted;
  for (const Site& site : catalog.sites) accounted.insert(accounted.end(), site.location);
  for (Reading& reading : readings) {
    for (UnresolvedSite& site : reading.provisional) {
      if (!accounted.contains(site.location)) catalog.unresolved.push_back(std::move(site));
    }
    if (!catalog.sites.empty()) continue;
    for (const Location& location : reading.switched_off) {
      catalog.observations.push_back(
          {location, Type::kSdkCompiledOut,
           "the SDK's header is included in a branch that is not taken"});
    }
  }
  keep_one_each(
      catalog.unresolved,
      [](const UnresolvedSite& site) { return std::tie(site.location, site.call, site.reason); },
      rank_of_language<UnresolvedSite>);
  for (const UnresolvedSite& site : catalog.unresolved) accounted.insert(site.location);
  settle_observations(catalog, accounted);
  return catalog;
}

}  // namespace assertcat::cpp

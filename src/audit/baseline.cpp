#include "audit/baseline.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

namespace assertcat::audit {
namespace {

// Each pair is compared, so with more than this in one file only unmoved sites are matched.
constexpr size_t kMaxPairs = 10'000;
constexpr size_t kMaxComparedBytes = 200;

struct Candidates {
  std::vector<const Declaration*> gone;
  std::vector<const Site*> come;
};

Declaration declaration_at(const Site& site) { return {site.message, site.kind, site.location}; }

bool is_same_place(const Declaration& before, const Site& after) {
  return before.location.line == after.location.line && before.function == after.function;
}

// The share of the text that differs, in percent.
size_t difference(llvm::StringRef a, llvm::StringRef b) {
  a = a.take_front(kMaxComparedBytes);
  b = b.take_front(kMaxComparedBytes);
  return size_t{100} * a.edit_distance_insensitive(b) / std::max<size_t>({a.size(), b.size(), 1});
}

// (difference, gone, come) for each pair that may be one assertion, the likeliest first.
std::vector<std::tuple<size_t, size_t, size_t>> likely_pairs(const Candidates& candidates) {
  const auto& [gone, come] = candidates;
  const bool compares_all = gone.size() * come.size() <= kMaxPairs;
  std::vector<std::tuple<size_t, size_t, size_t>> pairs;
  for (size_t old = 0; old < gone.size(); ++old) {
    const auto line_of = [](const Site* site) { return site->location.line; };
    size_t now =
        compares_all
            ? 0
            : std::ranges::lower_bound(come, gone[old]->location.line, {}, line_of) - come.begin();
    for (const size_t end = compares_all ? come.size() : std::min(now + 1, come.size()); now < end;
         ++now) {
      const size_t percent = difference(gone[old]->message, come[now]->message);
      const size_t limit = gone[old]->function == come[now]->function ? 40 : 20;
      if (percent <= limit || is_same_place(*gone[old], *come[now])) {
        pairs.emplace_back(percent, old, now);
      }
    }
  }
  std::ranges::sort(pairs);
  return pairs;
}

// Where one call makes several messages, as in a loop, a new one is no new wording of another.
std::set<Location> calls_with_several_messages(const Facts& facts) {
  std::set<Location> calls;
  for (const Project& project : facts.projects) {
    const std::vector<Site>& sites = project.catalog.sites;
    for (size_t index = 1; index < sites.size(); ++index) {
      const Location& location = sites[index].location;
      if (location.column > 0 && location == sites[index - 1].location) calls.insert(location);
    }
  }
  return calls;
}

void match(Candidates& candidates, const std::set<Location>& loops, Changes& changes) {
  for (const auto& [percent, old, now] : likely_pairs(candidates)) {
    if (candidates.gone[old] == nullptr || candidates.come[now] == nullptr) continue;
    if (loops.contains(candidates.come[now]->location)) continue;
    changes.reworded.push_back({*std::exchange(candidates.gone[old], nullptr),
                                declaration_at(*std::exchange(candidates.come[now], nullptr))});
  }
  for (const Declaration* gone : candidates.gone) {
    if (gone != nullptr) changes.removed.push_back(*gone);
  }
  for (const Site* come : candidates.come) {
    if (come != nullptr) changes.added.push_back(declaration_at(*come));
  }
}

}  // namespace

Changes changes_since_baseline(const Facts& facts) {
  Changes changes;
  if (!facts.baseline) return changes;
  llvm::MapVector<llvm::StringRef, const Site*> present;
  std::map<std::string_view, const Site*> optional;
  for (const Project& project : facts.projects) {
    for (const Site& site : project.catalog.sites) {
      if (facts.unshipped.contains(site.message)) continue;
      if (site.in_manifest()) present.try_emplace(site.message, &site);
      if (site.left_out == LeftOut::kOptionalSometimes) optional.try_emplace(site.message, &site);
    }
  }
  std::map<std::pair<std::string_view, Kind>, Candidates> by_file_and_kind;
  for (const Declaration& before : *facts.baseline) {
    auto* const found = present.find(before.message);
    if (const auto left_out = optional.find(before.message);
        found == present.end() && left_out != optional.end()) {
      if (before.is_optional) continue;
      changes.changed_in_kind.push_back({before, declaration_at(*left_out->second), false});
    } else if (found == present.end()) {
      by_file_and_kind[{before.location.file, before.kind}].gone.push_back(&before);
    } else if (const Site* site = std::exchange(found->second, nullptr);
               site->kind != before.kind || before.is_optional) {
      changes.changed_in_kind.push_back(
          {before, declaration_at(*site), traits_of(site->kind).must_hit});
    }
  }
  for (const auto& [message, site] : present) {
    if (site == nullptr) continue;
    const std::string& file = site->source.empty() ? site->location.file : site->source;
    by_file_and_kind[{file, site->kind}].come.push_back(site);
  }
  const std::set<Location> loops = calls_with_several_messages(facts);
  for (auto& [key, candidates] : by_file_and_kind) match(candidates, loops, changes);
  return changes;
}

}  // namespace assertcat::audit

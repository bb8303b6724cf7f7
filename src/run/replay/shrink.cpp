#include "run/replay/shrink.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace assertcat::run {
namespace {

constexpr size_t kMostTries = 12;  // in a row without a failure
constexpr size_t kTriesToConfirm = 6;
constexpr double kChanceToMiss = 0.02;
constexpr size_t kSingleSuspects = 4;
constexpr Seconds kShortest = 0.05;
// A shorter fault is worth less than a failure that comes back.
constexpr double kRateToKeep = 0.85;

// A candidate is taken once it has failed this often, and given up once it has passed that often.
struct Bar {
  size_t failures = 1;
  size_t passes = 1;
  size_t more_passes_per_failure = 0;
};

double rate_of(const Tally& tally) {
  return static_cast<double>(tally.failures) / static_cast<double>(tally.tries);
}

// As in delta debugging: small parts alone, and then all but ever smaller parts.
std::vector<Faults> with_fewer(const Faults& faults) {
  std::vector<Faults> candidates;
  const auto add = [&](Faults candidate) {
    if (candidate.size() < faults.size() && std::ranges::count(candidates, candidate) == 0) {
      candidates.push_back(std::move(candidate));
    }
  };
  add({});
  for (size_t i = 0; i < std::min(faults.size(), kSingleSuspects); ++i) add({faults[i]});
  for (auto part = std::ssize(faults); part > 1;) {
    part = (part + 1) / 2;
    for (auto end = std::ssize(faults); end > 0; end -= part) {
      Faults rest(faults.begin(), faults.begin() + std::max<ptrdiff_t>(end - part, 0));
      rest.insert(rest.end(), faults.begin() + end, faults.end());
      add(std::move(rest));
    }
  }
  return candidates;
}

std::vector<Faults> with_shorter(const Faults& faults, size_t index) {
  const Seconds start = faults[index].start;
  const Seconds end = faults[index].end;
  if (end - start < 2 * kShortest) return {};
  const Seconds middle = (start + end) / 2;
  std::vector<Faults> candidates(3, faults);
  candidates[0][index].end = start + kShortest;
  candidates[1][index].end = middle;
  candidates[2][index].start = middle;
  return candidates;
}

class Shrinker {
 public:
  explicit Shrinker(const Search& search) : search_(search), best_(search.faults) {
    // Likely causes first: those in force at the failure, then ever earlier ones.
    std::ranges::sort(best_, {}, [&](const TimedFault& each) {
      return std::tuple(each.start > search.failure_time, -std::min(each.end, search.failure_time),
                        -each.start);
    });
  }

  Shrunk run() {
    first_to_clear({best_}, {.failures = 1, .passes = kMostTries});
    bool is_minimal = false;
    if (tallies_[best_].failures > 0) {
      // One try each finds most of what can go, and only what is left needs many.
      while (drop_some(1)) {
      }
      do {
        confirm(best_);
      } while (drop_some(tries_to_rule_out()));
      is_minimal = best_.empty() || !is_stopped_;
      shorten();
    }
    Shrunk result{best_, tallies_[best_], tries_, is_minimal, !is_stopped_};
    std::ranges::sort(result.faults, {}, &TimedFault::start);
    return result;
  }

 private:
  // So many passes in a row are unlikely for a candidate that fails as often as the best.
  size_t tries_to_rule_out() {
    const Tally& seen = tallies_[best_];
    // By the rule of succession, less one standard error.
    const double count = static_cast<double>(seen.tries) + 2;
    const double likely = (static_cast<double>(seen.failures) + 1) / count;
    const double rate = likely - std::sqrt(likely * (1 - likely) / count);
    const double tries = std::ceil(std::log(kChanceToMiss) / std::log(1 - rate));
    return std::clamp<size_t>(static_cast<size_t>(tries), 3, kMostTries);
  }

  bool drop_some(size_t passes) {
    // The second keeps a sure failure from being traded for a fluke. A rare one has less to lose.
    const size_t failures = rate_of(tallies_[best_]) < 0.5 ? 1 : 2;
    return take(first_to_clear(with_fewer(best_), {failures, passes, tries_to_rule_out()}));
  }

  void shorten() {
    const double rate = rate_of(tallies_[best_]);
    constexpr size_t kFailures = 3;
    const auto passes = static_cast<size_t>(std::ceil(kFailures * (1 - rate) / rate)) + 1;
    for (size_t i = 0; i < best_.size(); ++i) {
      std::vector<Faults> longer = {best_};
      while (take(first_to_clear(with_shorter(best_, i), {kFailures, passes}))) {
        longer.push_back(best_);
      }
      for (; longer.size() > 1; longer.pop_back()) {
        confirm(longer.back());
        if (rate_of(tallies_[longer.back()]) >= kRateToKeep * rate) break;
      }
      if (longer.back() != best_) take(longer.back());
    }
  }

  bool take(std::optional<Faults> better) {
    if (!better) return false;
    best_ = std::move(*better);
    if (search_.improved) search_.improved(best_);
    return true;
  }

  void confirm(const Faults& faults) {
    while (!is_stopped_ && tallies_[faults].tries < kTriesToConfirm) {
      const size_t left = kTriesToConfirm - tallies_[faults].tries;
      play(std::vector(std::min(left, search_.width), faults));
    }
  }

  std::optional<Faults> first_to_clear(const std::vector<Faults>& candidates, Bar bar) {
    while (true) {
      std::vector<const Faults*> open;
      for (const Faults& candidate : candidates) {
        const Tally& seen = tallies_[candidate];
        // One failure without any fault proves that none is needed.
        if (seen.failures >= (candidate.empty() ? 1 : bar.failures)) return candidate;
        const size_t passes = bar.passes + seen.failures * bar.more_passes_per_failure;
        if (seen.tries - seen.failures < passes) open.push_back(&candidate);
      }
      if (open.empty() || is_stopped_) return std::nullopt;
      play(next_round(open, bar));
    }
  }

  // Those that have failed get the tries that they lack, and the others take turns.
  std::vector<Faults> next_round(std::span<const Faults* const> open, Bar bar) {
    std::vector<Faults> round;
    while (round.size() < search_.width) {
      const Faults* next = std::ranges::min(open, {}, [&](const Faults* candidate) {
        const Tally& seen = tallies_[*candidate];
        const size_t planned = std::ranges::count(round, *candidate);
        const bool is_promising = seen.failures > 0 && seen.failures + planned < bar.failures;
        return std::pair(!is_promising, is_promising ? 0 : seen.tries + planned);
      });
      round.push_back(*next);
    }
    return round;
  }

  void play(const std::vector<Faults>& candidates) {
    const Round round = search_.try_side_by_side(candidates);
    is_stopped_ = round.is_cut_short;
    for (size_t i = 0; i < candidates.size(); ++i, ++tries_) {
      Tally& seen = tallies_[candidates[i]];
      if (round.failed[i] || !is_stopped_) ++seen.tries;
      if (!round.failed[i]) continue;
      ++seen.failures;
      seen.last_failure = tries_;
    }
  }

  const Search& search_;
  Faults best_;
  std::map<Faults, Tally> tallies_;
  size_t tries_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

Shrunk shrink(const Search& search) { return Shrinker(search).run(); }

}  // namespace assertcat::run

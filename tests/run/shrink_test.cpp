// The search, against made-up failures whose causes are known.
#include "run/replay/shrink.h"

#include <gmock/gmock.h>

#include "run/plan/random.h"

namespace assertcat::run {
namespace {

using Fails = std::function<bool(const Faults&)>;

// Each has a target of its own: "0", "1" and so on.
Faults some_faults(size_t count, Random& random) {
  Faults faults;
  Seconds start = 0;
  while (faults.size() < count) {
    start += random.between(0.1, 2);
    faults.push_back(
        {{FaultType::kPause, std::to_string(faults.size())}, start, start + random.between(1, 5)});
  }
  return faults;
}

Seconds length_of(const Faults& faults, size_t target) {
  for (const TimedFault& each : faults) {
    if (each.fault.target == std::to_string(target)) return each.end - each.start;
  }
  return 0;
}

// Checks too that the try which the result points to is a failure with those very faults.
Shrunk search(const Faults& faults, size_t width, const Fails& fails, size_t rounds = 100'000) {
  std::vector<std::pair<Faults, bool>> tries;
  const Shrunk shrunk = shrink(
      {.faults = faults, .width = width, .try_side_by_side = [&](std::span<const Faults> all) {
         EXPECT_GT(rounds, 0);
         EXPECT_THAT(all.size(), testing::AllOf(testing::Ge(1), testing::Le(width)));
         Round round{.is_cut_short = --rounds == 0};
         for (const Faults& candidate : all) {
           round.failed.push_back(tries.emplace_back(candidate, fails(candidate)).second);
         }
         return round;
       }});
  EXPECT_EQ(shrunk.tries, tries.size());
  if (shrunk.tally.failures > 0) {
    const auto& [witness, failed] = tries.at(shrunk.tally.last_failure);
    EXPECT_TRUE(failed && std::ranges::is_permutation(witness, shrunk.faults));
  }
  return shrunk;
}

TEST(Shrink, LeavesJustTheCausesAndNoneTwiceAsLongAsItMustBe) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, Stream::kFaults, 0);
    const Faults faults = some_faults(3 + random.below(20), random);
    std::vector<size_t> causes = random.shuffled(faults.size());
    causes.resize(random.below(4));
    const Seconds least = random.between(0.1, 1);
    const Shrunk shrunk = search(faults, 1 + random.below(8), [&](const Faults& candidate) {
      return std::ranges::all_of(causes,
                                 [&](size_t i) { return length_of(candidate, i) >= least; });
    });
    EXPECT_TRUE(shrunk.is_minimal && shrunk.is_finished) << seed;
    EXPECT_EQ(shrunk.faults.size(), causes.size()) << seed;
    for (const size_t cause : causes) {
      EXPECT_GE(length_of(shrunk.faults, cause), least) << seed;
      EXPECT_LT(length_of(shrunk.faults, cause), 2 * least) << seed;
    }
  }
}

TEST(Shrink, TriesOftenEnoughForAFlakyFailure) {
  size_t found = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, Stream::kFaults, 0);
    const size_t cause = random.below(8);
    const Shrunk shrunk = search(some_faults(8, random), 2, [&](const Faults& candidate) {
      return length_of(candidate, cause) > 0 && random.below(5) < 2;
    });
    EXPECT_GT(length_of(shrunk.faults, cause), 0) << seed;
    found += shrunk.faults.size() == 1 ? 1 : 0;
  }
  EXPECT_GE(found, 190);
}

TEST(Shrink, SeldomTradesASureFailureForAShorterFault) {
  size_t sure = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, Stream::kFaults, 0);
    const Shrunk shrunk = search(some_faults(4, random), 2, [&](const Faults& candidate) {
      const Seconds length = length_of(candidate, 1);
      return length >= 0.5 || (length > 0 && random.below(2) == 0);
    });
    sure += length_of(shrunk.faults, 1) >= 0.5 ? 1 : 0;
  }
  EXPECT_GE(sure, 180);
}

TEST(Shrink, GivesUpOnAFailureThatNeverComesBack) {
  Random random(1, Stream::kFaults, 0);
  const Faults faults = some_faults(5, random);
  const Shrunk shrunk = search(faults, 3, [](const Faults&) { return false; });
  EXPECT_EQ(shrunk.faults, faults);
  EXPECT_EQ(shrunk.tally.failures, 0);
  EXPECT_EQ(shrunk.tries, 12);
  EXPECT_FALSE(shrunk.is_minimal);
}

TEST(Shrink, GivesFaultsThatFailWheneverItIsStopped) {
  Random random(1, Stream::kFaults, 0);
  const Faults faults = some_faults(9, random);
  const Fails fails = [](const Faults& each) {
    return length_of(each, 0) * length_of(each, 4) > 0;
  };
  const size_t all_tries = search(faults, 1, fails).tries;
  for (size_t rounds = 1; rounds <= all_tries; ++rounds) {
    const Shrunk shrunk = search(faults, 1, fails, rounds);
    EXPECT_TRUE(fails(shrunk.faults) && !shrunk.is_finished) << rounds;
    EXPECT_TRUE(!shrunk.is_minimal || shrunk.faults.size() == 2) << rounds;
  }
}

}  // namespace
}  // namespace assertcat::run

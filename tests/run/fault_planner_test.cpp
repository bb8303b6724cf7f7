#include "run/plan/fault_planner.h"

#include <algorithm>
#include <set>

#include <gtest/gtest.h>

namespace assertcat::run {
namespace {

using enum FaultType;

std::vector<Fault> two_services() {
  return possible_faults(
      {.services = {{"a", "", {1, 2}}, {"b", ""}}, .faults = {kKill, kPause, kNetwork}});
}

FaultPlanner planner_for(uint64_t seed) { return {two_services(), 1, {seed, Stream::kFaults, 1}}; }

// The faults that begin up to `end`, with their times.
std::vector<std::pair<Seconds, Fault>> play_until(FaultPlanner& planner, Seconds end) {
  std::vector<std::pair<Seconds, Fault>> begun;
  for (Seconds now = 0; (now = planner.next_wake()) <= end;) {
    for (const auto& [fault, begins] : planner.advance(now)) {
      if (begins) begun.emplace_back(now, fault);
    }
  }
  return begun;
}

TEST(FaultPlanner, CutsOnlyDeclaredPorts) {
  const std::vector<Fault> expected = {{kKill, 0},       {kPause, 0}, {kNetwork, 0, 1},
                                       {kNetwork, 0, 2}, {kKill, 1},  {kPause, 1}};
  EXPECT_EQ(two_services(), expected);
}

TEST(FaultPlanner, NoFaultIsActiveOutsideItsWindowOrInAQuietPeriod) {
  constexpr Seconds kBegin = 2;
  constexpr Seconds kEnd = 20;
  size_t begun = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    FaultPlanner planner = planner_for(seed);
    Random world(seed, Stream::kAnytime, 0);
    std::set<Fault> active;
    Seconds quiet_until = 0;
    bool has_begun = false;
    for (Seconds now = 0; now < kEnd + 5; now += world.between(0, 0.4)) {
      if (now >= kBegin && !std::exchange(has_begun, true)) planner.begin(now);
      if (now >= kEnd) planner.end();
      if (world.below(15) == 0) {
        const Seconds length = world.between(0, 3);
        planner.stop_for(now, length);
        quiet_until = std::max(quiet_until, now + length);
      }
      for (const auto& [fault, begins] : planner.advance(now)) {
        ASSERT_TRUE(begins ? active.insert(fault).second : active.erase(fault) == 1);
        begun += begins ? 1 : 0;
      }
      ASSERT_TRUE(active.empty() || (now >= kBegin && now < kEnd && now > quiet_until)) << seed;
      ASSERT_FALSE(active.contains({kKill, 0}) && active.contains({kPause, 0}));
      ASSERT_GT(planner.next_wake(), now);
    }
  }
  EXPECT_GT(begun, 10'000);
}

TEST(FaultPlanner, ResumesByItselfAfterTheLatestEndWithTheSameFaults) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    FaultPlanner undisturbed = planner_for(seed);
    undisturbed.begin(0);
    const auto expected = play_until(undisturbed, 30);

    FaultPlanner planner = planner_for(seed);
    planner.begin(0);
    planner.stop_for(0, 10);
    planner.stop_for(0, 1);
    const auto begun = play_until(planner, 30);
    ASSERT_FALSE(begun.empty());
    ASSERT_GT(begun.front().first, 10);
    ASSERT_LT(begun.front().first, 12);
    ASSERT_EQ(begun.back(), expected.back());
  }
}

TEST(FaultPlanner, KeepsTheMeanIntervalAndDealsEveryFault) {
  FaultPlanner planner = planner_for(1);
  planner.begin(0);
  std::map<Fault, int> counts;
  const auto begun = play_until(planner, 6000);
  for (const auto& [time, fault] : begun) ++counts[fault];
  EXPECT_NEAR(begun.size(), 6000, 300);
  for (const Fault& fault : two_services()) EXPECT_NEAR(counts[fault], 1000, 100);
}

}  // namespace
}  // namespace assertcat::run

#include "run/plan/fault_planner.h"

#include <algorithm>
#include <set>

#include <gmock/gmock.h>

namespace assertcat::run {
namespace {

using enum FaultType;
using report::Cut;
using testing::ElementsAre;

Settings two_services() {
  return {.services = {{"a", "", {1, 2}}, {"b", ""}},
          .faults = {kKill, kPause, kNetwork},
          .fault_length = {0.2, 0.8}};
}

// Three members, and a client that holds the commands.
Settings cluster() {
  Settings settings{.has_containers = true, .faults = {kKill, kPause, kNetwork, kThrottle}};
  for (const std::string name : {"a", "b", "c", "client"}) {
    settings.services.push_back({.name = name,
                                 .holds_commands = name == "client",
                                 .networks = {"default"},
                                 .network_namespace = name});
  }
  return settings;
}

std::vector<Fault> all_faults(const Settings& settings) {
  Random random(1, Stream::kFaults, 1);
  std::vector<Fault> all;
  for (const auto& kind : possible_faults(settings, random)) {
    all.insert(all.end(), kind.begin(), kind.end());
  }
  return all;
}

std::set<std::string> texts_of(const Settings& settings, Cut cut) {
  std::set<std::string> texts;
  for (const auto& [type, target, effect] : all_faults(settings)) {
    const report::Span span{.type = span_type_of(type), .name = target, .effect = effect};
    if (effect.cut == cut) texts.insert(span.fault_text());
  }
  return texts;
}

FaultPlanner planner_for(uint64_t seed) {
  return FaultPlanner(random_faults(two_services(), {seed, Stream::kFaults, 1}));
}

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
  EXPECT_THAT(texts_of(two_services(), Cut::kPort),
              ElementsAre("port 1 of a is cut off", "port 2 of a is cut off"));
}

TEST(FaultPlanner, CutsAServiceFromItsPeersButNotFromTheCommands) {
  EXPECT_THAT(
      texts_of(cluster(), Cut::kFromPeers),
      ElementsAre("a is cut off from b, c", "b is cut off from a, c", "c is cut off from a, b"));
  EXPECT_EQ(texts_of(cluster(), Cut::kPair).size(), 6);
  EXPECT_EQ(texts_of(cluster(), Cut::kOneWay).size(), 12);
  EXPECT_GT(texts_of(cluster(), Cut::kGroups).size(), 3);
}

TEST(FaultPlanner, CutsOnlyLinksThatExistAndAllOfASharedNamespace) {
  Settings settings = cluster();
  settings.services[1].network_namespace = "a";
  settings.services[3].networks = {"other"};
  EXPECT_THAT(texts_of(settings, Cut::kPair), ElementsAre("a, b are cut off from c"));
}

TEST(FaultPlanner, LeavesASparedServiceAndItsLinksAlone) {
  Settings settings = cluster();
  settings.services[0].spared_from = {kKill, kNetwork};
  for (const Fault& fault : all_faults(settings)) {
    EXPECT_TRUE(fault.target != "a" || fault.type == kPause || fault.type == kThrottle);
    for (const auto& [from, to] : fault.effect.links) EXPECT_TRUE(from != "a" && to != "a");
  }
}

TEST(FaultPlanner, SpreadsLengthsOverTheirRangeWhateverTheInterval) {
  Settings settings = cluster();
  settings.fault_interval = 0.01;
  const FaultSource source = random_faults(settings, {1, Stream::kFaults, 1});
  std::vector<Seconds> lengths(1000);
  for (Seconds& length : lengths) {
    const TimedFault next = source().value_or(TimedFault());
    length = next.end - next.start;
  }
  std::ranges::sort(lengths);
  EXPECT_NEAR(lengths.front(), 0.21, 0.01);
  EXPECT_NEAR(lengths[500], 1, 0.2);
  EXPECT_NEAR(lengths.back(), 4.9, 0.1);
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
      ASSERT_FALSE(active.contains({kKill, "a"}) && active.contains({kPause, "a"}));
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
  for (const Fault& fault : all_faults(two_services())) EXPECT_NEAR(counts[fault], 1000, 100);
}

}  // namespace
}  // namespace assertcat::run

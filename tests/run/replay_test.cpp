// Timelines that are recorded and played again on the fake backend.
#include <gmock/gmock.h>

#include "run/engine/timeline.h"
#include "run/fake_backend.h"
#include "run/plan/random.h"
#include "run/replay/replay_plan.h"
#include "run/replay/shrink.h"

namespace assertcat::run {
namespace {

using report::Span;
using report::TimelineRecord;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct System {
  Settings settings{.templates = {{"t"}},
                    .services = {{"a", "", {1}}, {"b", "", {2}}},
                    .faults = {FaultType::kKill, FaultType::kPause, FaultType::kNetwork},
                    .fault_interval = 0.5};
  std::map<std::string, Script> scripts = {{"a", {.opens_ports = 0.1}},
                                           {"b", {.opens_ports = 0.2}}};

  explicit System(uint64_t seed) {
    settings.seed = seed;
    Random random(seed, Stream::kDrivers, 0);
    for (const char* name : {"first_a", "parallel_driver_a", "parallel_driver_b", "serial_driver_a",
                             "anytime_a", "eventually_a", "finally_a"}) {
      settings.templates[0].commands.push_back({name, *role_of(name)});
      scripts[name] = {.exits = random.between(0.05, 0.6)};
    }
  }

  [[nodiscard]] TimelineRecord run(const Plan& plan, double slowness = 1) const {
    FakeBackend backend;
    backend.scripts = scripts;
    for (auto& [name, script] : backend.scripts) script.exits *= slowness;
    TimelineRecord record{.template_name = "t"};
    (void)run_timeline(settings, plan, backend, record, [](const std::string&) {});
    return record;
  }

  [[nodiscard]] TimelineRecord run() const {
    return run(plan_timeline(settings.templates, settings.seed, 1));
  }

  [[nodiscard]] Plan replay_of(const TimelineRecord& record,
                               Timing timing = Timing::kProgress) const {
    return plan_replay(settings, record, 1, kNever, timing).plan;
  }
};

// Commands with their streams, and faults, in the order in which they began.
std::vector<std::tuple<Span::Type, std::string, uint64_t>> events_of(const TimelineRecord& record) {
  std::vector<std::tuple<Span::Type, std::string, uint64_t>> events;
  for (const Span& span : record.spans) {
    if (span.is_fault() || span.type == Span::Type::kCommand) {
      events.emplace_back(span.type, span.name, span.stream);
    }
  }
  return events;
}

TEST(Replay, KeepsCommandsAndFaultsInOrderOnAFasterOrSlowerMachine) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const System system(seed);
    const TimelineRecord original = system.run();
    for (const double slowness : {0.3, 1.0, 3.0}) {
      const TimelineRecord again = system.run(system.replay_of(original), slowness);
      ASSERT_EQ(events_of(again), events_of(original)) << seed << " at " << slowness;
      const Faults before = faults_in(original);
      const Faults after = faults_in(again);
      for (size_t i = 0; i < before.size(); ++i) {
        EXPECT_NEAR(after[i].end - after[i].start, before[i].end - before[i].start, 1e-6) << seed;
        if (slowness == 1) EXPECT_NEAR(after[i].start, before[i].start, 0.03) << seed;
      }
    }
  }
}

TEST(Replay, ByTheClockKeepsOnlyTheFaultsTimes) {
  const System system(1);
  const TimelineRecord original = system.run();
  const TimelineRecord again = system.run(system.replay_of(original, Timing::kClock), 3);
  EXPECT_LT(events_of(again).size(), events_of(original).size());
  EXPECT_NEAR(faults_in(again).at(3).start, faults_in(original).at(3).start, 1e-6);
}

TEST(Replay, EndsThoughTheDriversHangOrStopTheFaultsForGood) {
  System system(2);
  system.settings.templates[0].commands.pop_back();
  const TimelineRecord original = system.run();
  for (const char* name : {"parallel_driver_a", "parallel_driver_b", "serial_driver_a"}) {
    system.scripts[name] = {.stops_faults = 900};
  }
  const TimelineRecord again = system.run(system.replay_of(original));
  EXPECT_THAT(faults_in(again), testing::IsEmpty());
  EXPECT_EQ(again.spans.back().name, "eventually_a");
  EXPECT_LT(again.seconds, 60);
  EXPECT_THAT(again.warnings, testing::ElementsAre(HasSubstr("far longer than recorded")));
}

TEST(Replay, NamesWhatIsGone) {
  System system(3);
  const TimelineRecord original = system.run();
  std::erase_if(system.settings.templates[0].commands,
                [](const TestCommand& command) { return command.role == Role::kSerialDriver; });
  EXPECT_THAT(plan_replay(system.settings, original, 1, kNever, Timing::kProgress).missing_commands,
              testing::ElementsAre("serial_driver_a"));
  system.settings.services.pop_back();
  EXPECT_THAT([&] { (void)system.replay_of(original); },
              ThrowsMessage<Error>(HasSubstr("the service \"b\", which is gone")));
}

TEST(Replay, ShrinksToTheKillThatMetOneStartOfACommand) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    System system(seed);
    system.settings.faults = {FaultType::kKill};
    const TimelineRecord original = system.run();
    const auto streams_started_in_a_kill = [](const TimelineRecord& record) {
      std::set<uint64_t> streams;
      for (const Span& kill : record.spans) {
        for (const Span& span : record.spans) {
          const bool is_inside = span.start > kill.start + 0.01 && span.start < kill.end - 0.01;
          if (kill.is_fault() && span.type == Span::Type::kCommand && is_inside) {
            streams.insert(span.stream);
          }
        }
      }
      return streams;
    };
    const uint64_t victim = *streams_started_in_a_kill(original).begin();
    const Shrunk shrunk = shrink(
        {.faults = faults_in(original), .try_side_by_side = [&](std::span<const Faults> one) {
           Plan plan = system.replay_of(original);
           plan.faults = one.front();
           return Round{{streams_started_in_a_kill(system.run(plan)).contains(victim)}};
         }});
    EXPECT_GT(shrunk.tally.failures, 0) << seed;
    EXPECT_EQ(shrunk.faults.size(), 1) << seed;
  }
}

}  // namespace
}  // namespace assertcat::run

// Whole timelines on a fake backend, where minutes take no time and every moment is known.
#include <gmock/gmock.h>

#include "run/engine/timeline.h"
#include "run/fake_backend.h"

namespace assertcat::run {
namespace {

using report::Span;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum Span::Outcome;

// Ports are probed a hundred times a second.
auto about(Seconds time) { return DoubleNear(time, 0.02); }

struct World {
  Settings settings{.templates = {{"t"}}};
  FakeBackend backend;
  report::TimelineRecord record;

  World& command(const std::string& name, Script script) {
    settings.templates[0].commands.push_back({name, *role_of(name)});
    backend.scripts[name] = script;
    return *this;
  }

  World& service(const std::string& name, std::set<uint16_t> ports, Script script) {
    settings.services.push_back({name, "", std::move(ports)});
    backend.scripts[name] = script;
    return *this;
  }

  Ready run(std::optional<std::vector<TimedFault>> faults = {}) {
    Plan plan = plan_timeline(settings.templates, settings.seed, 1);
    plan.faults = std::move(faults);
    return run_timeline(settings, plan, backend, record, [](const std::string&) {});
  }

  [[nodiscard]] std::vector<Span> spans(const std::string& name) const {
    std::vector<Span> found = record.spans;
    std::erase_if(found,
                  [&](const Span& span) { return span.name != name || span.outcome == kNone; });
    return found;
  }

  [[nodiscard]] Span first(const std::string& name) const { return spans(name).at(0); }
};

TEST(Engine, CommandsWaitForWhatTheServicesShow) {
  struct Case {
    Ready ready;
    Script script;
    Seconds start;
    Ready next;
  };
  using enum Ready;
  for (const auto& [ready, script, start, next] : std::vector<Case>{
           {kUnknown, {.opens_ports = 1}, 1, kEither},
           {kUnknown, {.opens_ports = 3, .sends_setup = 2}, 2, kUnknown},
           {kUnknown, {.opens_ports = 1, .loads_sdk = 1, .sends_setup = 9}, 9, kUnknown},
           {kUnknown, {.opens_ports = 1, .sends_setup = 2}, 1, kSetup},
           {kSetup, {.opens_ports = 1, .sends_setup = 2}, 2, kSetup},
           {kPorts, {.opens_ports = 3, .sends_setup = 2}, 3, kPorts},
       }) {
    World world{{.templates = {{"t"}}, .ready = ready}};
    world.service("db", {1}, script).command("singleton_driver_a", {.exits = 3});
    EXPECT_EQ(world.run(), next);
    EXPECT_THAT(world.first("singleton_driver_a").start, about(start));
    EXPECT_EQ(world.record.warnings.size(), ready == kUnknown && next == kSetup ? 1 : 0);
  }
}

TEST(Engine, OnlyTheFirstTimelineWaitsForASilentServiceWithoutAPort) {
  for (const auto& [ready, start] : {std::pair{Ready::kUnknown, 5}, {Ready::kEither, 1}}) {
    World world{{.templates = {{"t"}}, .ready = ready}};
    world.service("db", {1}, {.opens_ports = 1}).service("sidecar", {}, {});
    EXPECT_EQ(world.command("singleton_driver_a", {.exits = 1}).run(), Ready::kEither);
    EXPECT_THAT(world.first("singleton_driver_a").start, about(start));
  }
}

TEST(Engine, AServiceThatNeverGetsReadyEndsTheTimelineWithItsLastLine) {
  World world;
  world.service("db", {7}, {}).command("singleton_driver_a", {});
  EXPECT_THAT([&] { world.run(); },
              ThrowsMessage<Error>(testing::AllOf(HasSubstr("has not opened port 7"),
                                                  HasSubstr("the end of service-db.log"))));
  EXPECT_THAT(world.record.seconds, about(30));
  EXPECT_TRUE(world.backend.processes.empty());
}

TEST(Engine, NoFaultReachesFirstTheEndingOrAQuietPeriod) {
  std::set<Span::Type> seen;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    World world{{.templates = {{"t"}},
                 .seed = seed,
                 .faults = {FaultType::kKill, FaultType::kPause, FaultType::kNetwork},
                 .fault_interval = 0.1,
                 .fault_length = {0.02, 0.08}}};
    world.service("a", {1}, {.opens_ports = 0.3})
        .service("b", {2}, {.opens_ports = 0.1})
        .command("first_a", {.exits = 1})
        .command("parallel_driver_a", {.exits = 0.2})
        .command("anytime_a", {.exits = 0.1, .stops_faults = 0.2})
        .command("eventually_a", {.exits = 1})
        .run();
    for (const char* name : {"first_a", "quiet", "eventually_a"}) {
      EXPECT_THAT(world.backend.met_fault[name], ElementsAre(false)) << name;
    }
    EXPECT_TRUE(world.backend.met_fault["parallel_driver_a"].contains(true));
    EXPECT_GE(world.first("eventually_a").start, world.spans("a").back().start + 0.3);
    EXPECT_FALSE(std::ranges::any_of(world.record.spans, &Span::failed));
    for (const Span& span : world.record.spans) seen.insert(span.type);
  }
  EXPECT_EQ(seen.size(), 7);
}

TEST(Engine, RecordedFaultsStrikeAgainHoweverLongSetupTakes) {
  const auto world_with = [](uint64_t seed, Seconds setup) {
    World world{{.templates = {{"t"}},
                 .seed = seed,
                 .duration = 30,
                 .has_containers = true,
                 .faults = {FaultType::kKill, FaultType::kNetwork, FaultType::kThrottle}}};
    for (const char* name : {"a", "b", "c"}) {
      world.service(name, {}, {.sends_setup = setup});
      world.settings.services.back().networks = {"default"};
      world.settings.services.back().network_namespace = name;
    }
    world.command("parallel_driver_a", {.exits = 1});
    return world;
  };
  World first = world_with(1, 1);
  first.run();
  const std::vector<TimedFault> recorded = faults_in(first.record);
  ASSERT_GT(recorded.size(), 15);

  World second = world_with(2, 7);
  second.run(recorded);
  const std::vector<TimedFault> again = faults_in(second.record);
  ASSERT_EQ(again.size(), recorded.size());
  for (size_t i = 0; i < again.size(); ++i) {
    EXPECT_EQ(again[i].fault, recorded[i].fault);
    EXPECT_THAT(again[i].start, about(recorded[i].start));
    EXPECT_THAT(again[i].end, about(recorded[i].end));
  }
}

TEST(Engine, AServiceStartsOnceItsDependenciesAreMet) {
  using enum Dependency::Condition;
  World world;
  world.service("app", {}, {.sends_setup = 1})
      .service("migrate", {}, {.exits = 2})
      .service("db", {}, {.opens_ports = 3});
  world.settings.services[0].dependencies = {{"migrate", kCompleted}};
  world.settings.services[1].dependencies = {{"db", kHealthy}};
  world.command("singleton_driver_a", {.exits = 1}).run();
  EXPECT_THAT(world.first("migrate").start, about(3));
  EXPECT_THAT(world.first("app").start, about(5));
}

TEST(Engine, TheErrorNamesTheDependencyThatNeverGotHealthy) {
  World world;
  world.service("app", {}, {}).service("db", {}, {}).command("singleton_driver_a", {});
  world.settings.services[0].dependencies = {{"db", Dependency::Condition::kHealthy}};
  EXPECT_THAT([&] { world.run(); }, ThrowsMessage<Error>(HasSubstr("db did not become healthy")));
}

TEST(Engine, ARestartPolicyAllowsExitsDuringSetupOnly) {
  World world;
  world.service("app", {}, {.exits = 1, .code = 1}).service("db", {}, {.sends_setup = 2});
  world.settings.services[0].restart = Restart::kOnFailure;
  world.command("singleton_driver_a", {.exits = 3}).run();
  EXPECT_FALSE(world.spans("app").at(0).failed());
  EXPECT_TRUE(world.spans("app").at(1).failed());
}

TEST(Engine, EventuallyKillsWhatStillRuns) {
  World world;
  world.command("singleton_driver_a", {}).command("anytime_a", {});
  world.command("eventually_a", {.exits = 1}).run();
  for (const char* name : {"singleton_driver_a", "anytime_a"}) {
    EXPECT_EQ(world.first(name).outcome, kStopped);
    EXPECT_EQ(world.first(name).end, 4);
  }
  EXPECT_EQ(world.first("eventually_a").start, 4);
}

TEST(Engine, ACommandPastItsLimitFailsAndFinallyIsSkipped) {
  World world;
  world.command("singleton_driver_a", {}).command("finally_a", {.exits = 1}).run();
  const Span driver = world.first("singleton_driver_a");
  EXPECT_EQ(driver.outcome, kTimedOut);
  EXPECT_EQ(driver.end, 120);
  EXPECT_EQ(driver.tail, "the end of 0001-singleton_driver_a.log");
  EXPECT_TRUE(world.spans("finally_a").empty());
}

TEST(Engine, ACrashedServiceIsRestartedAfterADelay) {
  World world;
  world.service("db", {}, {.exits = 2, .code = 7, .sends_setup = 0, .leaves_process = true});
  world.command("singleton_driver_a", {.exits = 3}).run();
  const std::vector<Span> lives = world.spans("db");
  ASSERT_EQ(lives.size(), 2);
  EXPECT_EQ(lives[0].code, 7);
  EXPECT_THAT(lives[1].start, DoubleNear(2.55, 0.06));
  EXPECT_TRUE(world.record.warnings.empty());
}

TEST(Engine, OnlyTheFirstViolationOfAPropertyIsNoted) {
  World world;
  world.command("serial_driver_a", {.exits = 1, .fails_assertion = 0.5}).run();
  EXPECT_EQ(world.spans("serial_driver_a").size(), 4);
  ASSERT_EQ(world.record.violations.size(), 1);
  EXPECT_EQ(world.record.violations[0].time, 0.5);
  EXPECT_EQ(world.record.violations[0].name, "serial_driver_a");
  EXPECT_EQ(world.record.violations[0].message, "funds");
}

TEST(Engine, LeftoverProcessesAreBoundedWithAWarning) {
  World world;
  world.command("serial_driver_a", {.exits = 0.01, .leaves_process = true}).run();
  EXPECT_GT(world.spans("serial_driver_a").size(), 300);
  EXPECT_EQ(world.backend.most_processes, 102);
  EXPECT_THAT(world.record.warnings, ElementsAre(HasSubstr("killed early")));
}

TEST(Engine, AnInterruptLeavesNothingAndFailsNothing) {
  World world;
  world.backend.interrupt = 2;
  world.service("db", {}, {.sends_setup = 0}).command("singleton_driver_a", {}).run();
  EXPECT_THAT(world.record.seconds, DoubleNear(2.05, 0.06));
  EXPECT_EQ(world.first("db").outcome, kStopped);
  EXPECT_EQ(world.first("singleton_driver_a").outcome, kStopped);
  EXPECT_TRUE(world.backend.processes.empty());
}

TEST(Engine, AnErrorOfTheBackendLeavesNothing) {
  World world;
  world.service("db", {}, {.sends_setup = 1}).command("first_a", {.cannot_start = true});
  EXPECT_THAT([&] { world.run(); }, ThrowsMessage<Error>("cannot start first_a"));
  EXPECT_EQ(world.first("db").end, 1);
  EXPECT_TRUE(world.backend.processes.empty());
}

}  // namespace
}  // namespace assertcat::run

// Plays thousands of timelines against a made-up clock, and checks each rule at each step.
#include "run/plan/scheduler.h"

#include <algorithm>
#include <set>

#include <gtest/gtest.h>

namespace assertcat::run {
namespace {

using enum Role;

constexpr Seconds kDuration = 1;

TestTemplate template_of(const std::vector<Role>& roles, const std::string& name = "t") {
  TestTemplate result{name};
  for (const Role role : roles) {
    result.commands.push_back(
        {std::string(prefix_of(role)) + std::to_string(result.commands.size()), role});
  }
  return result;
}

TestTemplate random_template(Random& random) {
  std::vector<Role> roles;
  while (roles.empty()) {
    for (size_t role = 0; role < command_prefixes().size(); ++role) {
      roles.insert(roles.end(), random.below(3), static_cast<Role>(role));
    }
  }
  return template_of(roles);
}

class Play {
 public:
  Play(const Plan& plan, uint64_t timing_seed, bool may_time_out)
      : plan_(plan),
        scheduler_(plan, kDuration),
        timing_(timing_seed, Stream::kFaults, 0),
        may_time_out_(may_time_out) {
    while (!testing::Test::HasFailure()) {
      for (const Step& step : scheduler_.advance(now_)) take(step);
      if (scheduler_.phase() == Scheduler::Phase::kDone) break;
      next_event();
    }
    EXPECT_TRUE(running_.empty());
    EXPECT_FALSE(faults_on_);
    EXPECT_EQ(count(kFirst), plan.first != nullptr ? 1 : 0);
    const bool is_skipped =
        plan.ending == nullptr || (plan.ending->role == kFinally && any_killed_);
    EXPECT_EQ(count(kEventually) + count(kFinally), is_skipped ? 0 : 1);
  }

  std::vector<const TestCommand*> started;
  bool overlapped_itself = false;
  bool killed_anytime = false;

 private:
  struct Running {
    const TestCommand* command;
    Seconds end;
    bool is_killed;
  };

  [[nodiscard]] int count(Role role) const {
    return std::ranges::count(started, role, &TestCommand::role);
  }

  [[nodiscard]] int running(Role role) const {
    return std::ranges::count_if(
        running_, [&](const auto& each) { return each.second.command->role == role; });
  }

  void take(const Step& step) {
    if (step.type == Step::Type::kStart) return start(step);
    if (step.type == Step::Type::kKill) {
      killed_anytime |= step.command->role == kAnytime;
      EXPECT_EQ(plan_.ending->role, kEventually);
      running_.at(step.ticket) = {step.command, now_ + timing_.between(0, 0.01), true};
      return;
    }
    faults_on_ = step.type == Step::Type::kBeginFaults;
    if (faults_on_) {
      EXPECT_TRUE(running_.empty());
      driving_since_ = now_;
    } else {
      restore_at_ = now_ + timing_.between(0, 0.02);
    }
  }

  void start(const Step& step) {
    const Role role = step.command->role;
    const int drivers =
        running(kParallelDriver) + running(kSerialDriver) + running(kSingletonDriver);
    const int started_drivers =
        count(kParallelDriver) + count(kSerialDriver) + count(kSingletonDriver);
    EXPECT_EQ(running(kFirst), 0);
    EXPECT_EQ(count(kEventually) + count(kFinally), 0);
    EXPECT_EQ(faults_on_, is_driver(role) || role == kAnytime);
    EXPECT_TRUE(!faults_on_ || now_ <= driving_since_ + kDuration);
    EXPECT_TRUE(role != kFirst || started.empty());
    EXPECT_TRUE(role != kSerialDriver || drivers == 0);
    EXPECT_TRUE(role != kSingletonDriver || started_drivers == 0);
    EXPECT_TRUE(!is_driver(role) || running(kSerialDriver) + count(kSingletonDriver) == 0);
    EXPECT_TRUE(role != kEventually || (started_drivers > 0 && running_.empty() && is_restored_));
    EXPECT_TRUE(role != kFinally || (running_.empty() && !any_killed_ && is_restored_));

    for (const auto& [ticket, other] : running_) overlapped_itself |= other.command == step.command;
    started.push_back(step.command);
    const Seconds length = timing_.exponential(timing_.below(10) == 0 ? 1 : 0.03);
    running_[step.ticket] = {step.command, now_ + length, may_time_out_ && length > 2};
  }

  void next_event() {
    now_ = std::min(scheduler_.next_wake(), restore_at_);
    for (const auto& [ticket, each] : running_) now_ = std::min(now_, each.end);
    ASSERT_LT(now_, 100) << "the timeline is stuck";
    if (restore_at_ <= now_) {
      restore_at_ = kNever;
      is_restored_ = true;
      scheduler_.restored();
    }
    std::erase_if(running_, [&](const auto& entry) {
      const auto& [ticket, each] = entry;
      if (each.end > now_) return false;
      any_killed_ |= each.is_killed && each.command->role != kFinally;
      scheduler_.ended(ticket, now_,
                       each.is_killed ? Scheduler::Killed::kYes : Scheduler::Killed::kNo);
      return true;
    });
  }

  Plan plan_;
  Scheduler scheduler_;
  Random timing_;
  bool may_time_out_;
  Seconds now_ = 0;
  Seconds driving_since_ = 0;
  Seconds restore_at_ = kNever;
  std::map<size_t, Running> running_;
  bool faults_on_ = false;
  bool is_restored_ = false;
  bool any_killed_ = false;
};

TEST(Scheduler, KeepsEveryRuleOnRandomTemplates) {
  Random random(1, Stream::kTemplate, 0);
  int overlaps = 0;
  int killed_checks = 0;
  for (uint64_t seed = 0; seed < 4000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const std::vector templates = {random_template(random)};
    const Play play(plan_timeline(templates, seed, 1 + seed % 5), seed, /*may_time_out=*/true);
    overlaps += play.overlapped_itself ? 1 : 0;
    killed_checks += play.killed_anytime ? 1 : 0;
  }
  EXPECT_GT(overlaps, 100);
  EXPECT_GT(killed_checks, 100);
}

TEST(Scheduler, TwoDozenTimelinesReachEveryCommand) {
  const std::vector<Role> roles = {
      kFirst,           kFirst,   kParallelDriver, kParallelDriver, kSerialDriver, kSingletonDriver,
      kSingletonDriver, kAnytime, kAnytime,        kEventually,     kEventually,   kFinally};
  const std::vector templates = {template_of(roles, "a"), template_of(roles, "b")};
  EXPECT_EQ(timelines_to_cover(templates), 6);
  for (uint64_t seed = 0; seed < 50; ++seed) {
    std::set<const TestCommand*> reached;
    for (uint64_t number = 1; number <= 24; ++number) {
      const Play play(plan_timeline(templates, seed, number), number, /*may_time_out=*/false);
      reached.insert(play.started.begin(), play.started.end());
    }
    ASSERT_EQ(reached.size(), 2 * roles.size()) << "seed " << seed;
  }
}

TEST(Scheduler, TheSeedAndNotTheTimingOrdersDrivers) {
  const std::vector templates = {template_of({kParallelDriver, kParallelDriver, kSerialDriver})};
  std::set<std::vector<const TestCommand*>> openings;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Plan plan = plan_timeline(templates, seed, 1);
    auto one = Play(plan, seed, false).started;
    auto other = Play(plan, seed + 1000, false).started;
    const size_t common = std::min({one.size(), other.size(), size_t{12}});
    one.resize(common);
    other.resize(common);
    ASSERT_EQ(one, other);
    openings.insert(one);
  }
  EXPECT_GT(openings.size(), 50);
}

}  // namespace
}  // namespace assertcat::run

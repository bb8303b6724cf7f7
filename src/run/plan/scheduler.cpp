#include "run/plan/scheduler.h"

#include <algorithm>
#include <utility>

namespace assertcat::run {
namespace {

// With two copies of each driver in the bag, one can follow itself and so overlap itself.
constexpr size_t kCopiesPerDriver = 2;

bool is_serial(Role role) { return role == Role::kSerialDriver; }

}  // namespace

Scheduler::Scheduler(Plan plan, Seconds duration)
    : plan_(std::move(plan)),
      duration_(duration),
      random_(plan_.seed, Stream::kDrivers, plan_.number),
      bag_(kCopiesPerDriver * plan_.drivers.size()),
      max_parallel_(2 + random_.below(3)) {
  for (size_t i = 0; i < plan_.anytime.size(); ++i) {
    checks_.push_back({Random(plan_.seed, Stream::kAnytime, plan_.number, i)});
  }
}

std::vector<Step> Scheduler::advance(Seconds now) {
  if (phase_ == Phase::kNew) {
    phase_ = Phase::kFirst;
    if (plan_.first != nullptr) start(plan_.first);
  }
  if (phase_ == Phase::kFirst && running_.empty()) {
    begin_driving(now);
  } else if (phase_ == Phase::kDriving && !plan_.recording) {
    const bool is_over = now >= deadline_ || (is_singleton() && running(is_driver) == 0);
    is_over ? stop_driving() : drive(now);
  }
  if (phase_ == Phase::kDraining && running_.empty()) {
    if (any_killed_) plan_.ending = nullptr;
    end_faults();
  }
  if (phase_ == Phase::kRestoring && is_restored_ && running_.empty()) {
    phase_ = Phase::kEnding;
    if (plan_.ending != nullptr) start(plan_.ending);
  }
  if (phase_ == Phase::kEnding && running_.empty()) phase_ = Phase::kDone;
  return std::exchange(steps_, {});
}

void Scheduler::ended(size_t ticket, Seconds now, Killed killed) {
  any_killed_ |= killed == Killed::kYes;
  const TestCommand* command = running_.extract(ticket).mapped();
  if (command->role != Role::kAnytime || plan_.recording) return;
  Check& check = checks_[std::ranges::find(plan_.anytime, command) - plan_.anytime.begin()];
  check.due = now + check.random.exponential(duration_ / 4);
}

Seconds Scheduler::next_wake() const {
  if (phase_ != Phase::kDriving) return kNever;
  Seconds wake = deadline_;
  for (const Check& check : checks_) wake = std::min(wake, check.due);
  return wake;
}

void Scheduler::start(const TestCommand* command) {
  running_[++tickets_] = command;
  steps_.push_back({Step::Type::kStart, tickets_, command});
}

void Scheduler::begin_driving(Seconds now) {
  phase_ = Phase::kDriving;
  steps_.push_back({Step::Type::kBeginFaults});
  if (plan_.recording) return;
  const bool has_work = !plan_.drivers.empty() || !plan_.anytime.empty();
  deadline_ = now + (has_work ? duration_ : 0);
  // Beside a singleton they start at once, since its end is the timeline's.
  const bool at_once = is_singleton() || plan_.drivers.empty();
  for (Check& check : checks_) {
    check.due = now + (at_once ? 0 : check.random.between(0, duration_ / 2));
  }
  if (is_singleton()) start(plan_.drivers.front());
  drive(now);
}

void Scheduler::drive(Seconds now) {
  if (!plan_.drivers.empty() && !is_singleton()) start_drivers();
  for (size_t i = 0; i < checks_.size(); ++i) {
    if (checks_[i].due > now) continue;
    checks_[i].due = kNever;
    start(plan_.anytime[i]);
  }
}

// Drivers start strictly in the order in which they are drawn, whatever the timing.
void Scheduler::start_drivers() {
  while (running(is_serial) == 0) {
    if (next_driver_ == nullptr)
      next_driver_ = plan_.drivers[bag_.draw(random_) / kCopiesPerDriver];
    if (!may_start(next_driver_)) return;
    start(std::exchange(next_driver_, nullptr));
  }
}

bool Scheduler::may_start(const TestCommand* command) const {
  if (command->role == Role::kAnytime) {
    return std::ranges::none_of(running_, [&](const auto& each) { return each.second == command; });
  }
  const size_t most = command->role == Role::kParallelDriver ? max_parallel_ : 1;
  return running(is_serial) == 0 && running(is_driver) < most;
}

std::optional<size_t> Scheduler::try_to_start(const TestCommand* command) {
  if (!may_start(command)) return std::nullopt;
  start(command);
  return tickets_;
}

void Scheduler::stop_driving() {
  phase_ = Phase::kDraining;
  if (plan_.ending == nullptr || plan_.ending->role != Role::kEventually) return;
  for (const auto& [ticket, command] : running_) {
    steps_.push_back({Step::Type::kKill, ticket, command});
  }
  end_faults();
}

void Scheduler::end_faults() {
  phase_ = Phase::kRestoring;
  steps_.push_back({Step::Type::kEndFaults});
}

size_t Scheduler::running(bool (*matches)(Role)) const {
  return std::ranges::count_if(running_,
                               [&](const auto& entry) { return matches(entry.second->role); });
}

bool Scheduler::is_singleton() const {
  return !plan_.drivers.empty() && plan_.drivers.front()->role == Role::kSingletonDriver;
}

}  // namespace assertcat::run

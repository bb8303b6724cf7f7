// Decides when commands start, by the platform's rules. It has no clock and starts nothing itself.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "run/plan/plan.h"
#include "run/plan/random.h"

namespace assertcat::run {

struct Step {
  enum class Type {
    kStart,
    kKill,
    kBeginFaults,
    kEndFaults,  // restore everything, then call Scheduler::restored()
  };

  Type type = Type::kStart;
  size_t ticket = 0;  // names one start of a command
  const TestCommand* command = nullptr;
};

class Scheduler {
 public:
  enum class Phase { kNew, kFirst, kDriving, kDraining, kRestoring, kEnding, kDone };
  enum class Killed { kNo, kYes };

  // Drivers and anytime_ commands start for `duration`, counted from the end of first_.
  Scheduler(Plan plan, Seconds duration);

  // Call it after each report below, and at next_wake().
  [[nodiscard]] std::vector<Step> advance(Seconds now);
  void ended(size_t ticket, Seconds now, Killed killed);
  void restored() { is_restored_ = true; }

  // With a recording, the caller starts the drivers and anytime_ commands, and ends their time. It
  // gets a ticket if the rules let the command start now.
  [[nodiscard]] std::optional<size_t> try_to_start(const TestCommand* command);
  void stop_driving();
  [[nodiscard]] bool is_running(size_t ticket) const { return running_.contains(ticket); }

  [[nodiscard]] Seconds next_wake() const;
  [[nodiscard]] Phase phase() const { return phase_; }

 private:
  struct Check {
    Random random;
    Seconds due = kNever;
  };

  void start(const TestCommand* command);
  void begin_driving(Seconds now);
  void drive(Seconds now);
  void start_drivers();
  void end_faults();
  [[nodiscard]] bool may_start(const TestCommand* command) const;
  [[nodiscard]] size_t running(bool (*matches)(Role)) const;
  [[nodiscard]] bool is_singleton() const;

  Plan plan_;
  Seconds duration_;
  Random random_;
  ShuffleBag bag_;
  size_t max_parallel_;
  std::vector<Check> checks_;  // one for each of plan_.anytime

  Phase phase_ = Phase::kNew;
  Seconds deadline_ = kNever;
  const TestCommand* next_driver_ = nullptr;
  std::map<size_t, const TestCommand*> running_;
  size_t tickets_ = 0;
  bool any_killed_ = false;
  bool is_restored_ = false;
  std::vector<Step> steps_;
};

}  // namespace assertcat::run

// Decides when faults begin and end. It has no clock and touches nothing itself.
#pragma once

#include <map>
#include <vector>

#include "run/plan/fault_source.h"

namespace assertcat::run {

struct FaultChange {
  Fault fault;
  bool begins = false;  // else it ends
};

// The source says which fault is due when, counted from begin(). One that falls into a quiet
// period, or on a service that is killed, paused or throttled already, is dropped without shifting
// the rest.
class FaultPlanner {
 public:
  explicit FaultPlanner(FaultSource source) : source_(std::move(source)) {}

  void begin(Seconds now);
  // After either of these, the next advance() ends all faults.
  void end();
  void stop_for(Seconds now, Seconds length);

  // The next advance() begins this fault, unless it would be dropped now.
  [[nodiscard]] bool try_to_begin(const TimedFault& fault, Seconds now);

  [[nodiscard]] std::vector<FaultChange> advance(Seconds now);
  [[nodiscard]] Seconds next_wake() const;

 private:
  [[nodiscard]] Seconds next_due() const { return next_ ? began_ + next_->start : kNever; }
  void end_active();
  [[nodiscard]] bool is_blocked(const Fault& fault) const;

  FaultSource source_;
  Seconds began_ = 0;
  std::optional<TimedFault> next_;
  Seconds quiet_until_ = -kNever;
  std::map<Fault, Seconds> active_;  // with the time at which each ends
};

}  // namespace assertcat::run

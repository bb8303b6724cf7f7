// Decides when faults begin and end. It has no clock and touches nothing itself.
#pragma once

#include <map>
#include <vector>

#include "run/plan/random.h"
#include "run/plan/settings.h"

namespace assertcat::run {

struct Fault {
  FaultType type = FaultType::kKill;
  size_t service = 0;
  uint16_t port = 0;  // of a network fault

  auto operator<=>(const Fault&) const = default;
};

struct FaultChange {
  Fault fault;
  bool begins = false;  // else it ends
};

// Every fault that the settings allow.
[[nodiscard]] std::vector<Fault> possible_faults(const Settings& settings);

// The seed fixes which fault is due when, counted from begin(). One that falls into a quiet period,
// or on a service that is killed or paused already, is dropped without shifting the later ones.
class FaultPlanner {
 public:
  FaultPlanner(std::vector<Fault> possible, Seconds mean_interval, Random random);

  void begin(Seconds now);
  // After either of these, the next advance() ends all faults.
  void end();
  void stop_for(Seconds now, Seconds length);

  [[nodiscard]] std::vector<FaultChange> advance(Seconds now);
  [[nodiscard]] Seconds next_wake() const;

 private:
  Seconds next_gap();
  void end_active();
  [[nodiscard]] bool is_blocked(const Fault& fault) const;

  std::vector<Fault> possible_;
  Seconds mean_interval_;
  Random random_;
  ShuffleBag bag_;
  Seconds next_due_ = kNever;
  Seconds quiet_until_ = -kNever;
  std::map<Fault, Seconds> active_;  // with the time at which each ends
};

}  // namespace assertcat::run

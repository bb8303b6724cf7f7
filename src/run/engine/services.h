// Keeps a timeline's services in the state that the faults call for. Everything throws Error.
#pragma once

#include <optional>

#include "run/engine/processes.h"
#include "run/plan/fault_planner.h"

namespace assertcat::run {

class Services {
 public:
  // Nothing starts before tend().
  Services(const Settings& settings, Backend& backend, Recorder& recorder, Processes& processes);

  // Starts those that should be up and are not. Call it after each wait.
  void tend();
  void apply(const FaultChange& change);

  // Whether commands may start. Throws if they never will.
  [[nodiscard]] bool have_set_up();
  // Whether each killed service has been started again, though it may not be ready.
  [[nodiscard]] bool have_restarted() const;
  // Whether all are ready again, or have failed for not coming back. `since` is the end of faults.
  [[nodiscard]] bool have_recovered(Seconds since);
  [[nodiscard]] bool went_by_ports() const { return went_by_ports_; }
  // Whether one said that setup was complete only after open ports had let commands start.
  [[nodiscard]] bool announced_setup_late() const;

 private:
  struct State {
    const Service* service = nullptr;
    std::optional<SpanId> life;  // the latest
    bool is_held_down = false;
    bool awaits_restart = false;
    bool announces_setup = false;
    bool has_opened_ports = false;
    size_t starts = 0;

    [[nodiscard]] bool has_ports() const { return !service->ports.empty(); }
  };

  [[nodiscard]] State& state_of(const std::string& name);
  [[nodiscard]] bool is_due_again(const State& state);
  [[nodiscard]] bool is_met(const Dependency& dependency);
  [[nodiscard]] const Dependency* unmet_dependency_of(const State& state);
  void start(State& state);
  void kill(State& state);
  [[nodiscard]] bool awaits_setup_complete() const;
  void require_that_setup_can_complete();
  [[noreturn]] void fail_for_lack_of_time();
  [[nodiscard]] std::optional<uint16_t> closed_port_of(const State& state) const;
  [[nodiscard]] const State* first_closed() const;
  [[nodiscard]] bool is_up(const State& state) const;
  [[nodiscard]] bool is_starting(const State& state) const;
  [[nodiscard]] bool uses_sdk(const State& state) const;
  [[nodiscard]] bool is_ready_again(const State& state) const;
  [[noreturn]] void fail_setup(const State& state, std::string_view what) const;

  const Settings& settings_;
  Backend& backend_;
  Recorder& recorder_;
  Processes& processes_;
  std::vector<State> states_;
  std::map<Fault, SpanId> fault_spans_;
  Seconds setup_time_ = kNever;
  bool went_by_ports_ = false;
};

}  // namespace assertcat::run

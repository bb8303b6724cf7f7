// One service's container in one timeline, through all its starts. Everything throws Error.
#pragma once

#include <deque>
#include <optional>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "run/backends/compose/timeline_project.h"
#include "run/engine/backend.h"

namespace assertcat::run::compose {

class ContainerControl {
 public:
  ContainerControl(const Container& container, const Docker& docker, const Helper& helper,
                   const TimelineProject& project);
  ContainerControl(const ContainerControl&) = delete;
  ~ContainerControl() { unlink(socket_path_.c_str()); }

  // These wait for no process to start or end.
  void start();
  void kill();
  void pause();
  void resume();
  // To that many CPUs; with 0, back to what its definition says.
  void throttle(double cpus);
  // Has the agent start a command, now or once the container is up. See run_command().
  void order(Packet order);
  // Those whose line has been shut while they waited.
  void drop_withdrawn_orders();

  // Readable when attend() has something to do.
  [[nodiscard]] std::vector<int> descriptors() const;
  struct Events {
    llvm::function_ref<void(std::string_view)> printed;
    llvm::function_ref<void(Seconds, Descriptor caller)> asked_for_quiet;
  };
  // Never waits. Gives the exit code once the container has ended.
  [[nodiscard]] std::optional<int> attend(const Events& events);

  [[nodiscard]] bool is_killed() const { return is_killed_; }
  [[nodiscard]] bool has_finished_for_good() const { return has_finished_for_good_; }
  [[nodiscard]] Health health(Seconds now);
  // Notes how many ports it listens on, which is_back() waits for after a restart.
  void note_ports();
  [[nodiscard]] bool is_back(Seconds now);

 private:
  [[nodiscard]] json inspect() const;
  void require_unless_ended(Reply reply, std::string_view verb) const;
  void start_agent();
  void start_next_hook();
  void attend_hook(const Events& events);
  void take_calls(const Events& events);
  void open_gate();
  void pass_orders();
  [[nodiscard]] int finish();

  const Container& container_;
  const NetworkNamespace& namespace_;
  const Docker& docker_;
  const Helper& helper_;
  std::string path_;
  std::string socket_path_;
  Descriptor listener_;
  std::vector<Descriptor> callers_;

  // The engine's answers that are still to come.
  Descriptor starting_;
  Descriptor killing_;
  Descriptor ending_;
  std::optional<AttachedOutput> output_;

  Descriptor gate_;                   // while its first process waits there
  std::optional<Instance> instance_;  // once that has been let through
  bool is_killed_ = false;
  bool is_paused_ = false;
  bool has_finished_for_good_ = false;

  // Of post_start. They run once, as Compose runs none when the engine restarts a container.
  size_t hooks_done_ = 0;
  std::string hook_path_;
  std::optional<AttachedOutput> hook_;

  Descriptor agent_;
  bool awaits_agent_ = false;
  std::deque<Packet> orders_;

  json cpu_limits_;  // its own, while it is throttled
  bool has_health_check_ = false;
  Health health_ = Health::kStarting;
  Seconds next_look_ = 0;
  int ports_ = 0;
};

// Tells the helper of a network namespace, through a running container in it.
void join_network(const Helper& helper, const std::string& name, const NetworkNamespace& space,
                  const json& inspected);

}  // namespace assertcat::run::compose

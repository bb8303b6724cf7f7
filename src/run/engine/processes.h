// The commands and services of one timeline that are not gone yet, with their time limits. Each is
// known by its span, which says how it ended. Everything throws Error.
#pragma once

#include <map>

#include "run/engine/recorder.h"
#include "run/plan/plan.h"

namespace assertcat::run {

// A command's span ends with its own process, though what it left behind lives on. That of a
// service, and of whatever was killed, ends with the last of its processes.
class Processes final : private Listener {
 public:
  Processes(const Plan& plan, Backend& backend, Recorder& recorder)
      : plan_(plan), backend_(backend), recorder_(recorder) {}

  SpanId start(const Service& service);
  SpanId start(const TestCommand& command, Seconds time_limit);

  // These do nothing to one that is gone.
  void kill(SpanId id, Span::Outcome outcome = Span::Outcome::kStopped);
  void pause(SpanId id);
  void resume(SpanId id);

  // As Backend::wait(). It kills the commands that pass their limit.
  void wait(Seconds until);
  // Returns once all are gone.
  void kill_all();

 private:
  struct State {
    Seconds deadline = kNever;
    bool repeats = false;
    Span::Outcome killed_as = Span::Outcome::kNone;
    bool is_paused = false;
  };

  template <class Program>
  SpanId launch(const Program& program, Span::Type type, const std::string& output, State state);
  void limit_leftovers();

  void logged(ProcessId id, const report::Record& record, Seconds time) override;
  void exited(ProcessId id, Exit exit) override;
  void gone(ProcessId id, Remains remains) override;

  const Plan& plan_;
  Backend& backend_;
  Recorder& recorder_;
  std::map<SpanId, State> states_;
  std::map<std::string, uint64_t> starts_;  // by name
  size_t commands_started_ = 0;
};

}  // namespace assertcat::run

#include "run/engine/processes.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace assertcat::run {
namespace {

constexpr size_t kMaxLeftovers = 100;

}  // namespace

// A driver that leaves a process behind each time would use up descriptors within a second.
void Processes::limit_leftovers() {
  size_t count = 0;
  for (const auto& [id, state] : llvm::reverse(states_)) {
    if (!state.repeats || !recorder_.has_ended(id) || ++count <= kMaxLeftovers) continue;
    kill(id);
    recorder_.warn(
        fmt::format("what {} left in the background was killed early: only the latest {} commands "
                    "keep their processes",
                    recorder_.span(id).name, kMaxLeftovers));
  }
}

// One that could not be started gets no span.
template <class Program>
SpanId Processes::launch(const Program& program, Span::Type type, const std::string& output,
                         State state) {
  limit_leftovers();
  const Seconds started = backend_.now();
  const uint64_t number = ++starts_[program.name];
  const uint64_t stream = sdk_stream(plan_, program.name, number);
  backend_.start({recorder_.next_span(), output, stream}, program);
  const SpanId id = recorder_.begin_span(type, program.name);
  recorder_.span(id).start = started;
  recorder_.span(id).output = output;
  recorder_.span(id).number = number;
  recorder_.span(id).stream = stream;
  states_.emplace(id, state);
  return id;
}

SpanId Processes::start(const Service& service) {
  return launch(service, Span::Type::kService, fmt::format("service-{}.log", service.name), {});
}

SpanId Processes::start(const TestCommand& command, Seconds time_limit) {
  const SpanId id =
      launch(command, Span::Type::kCommand,
             fmt::format("{:04}-{:.200}.log", ++commands_started_, command.name),
             {.deadline = backend_.now() + time_limit, .repeats = command.role != Role::kFirst});
  recorder_.span(id).container = backend_.container_of(id);
  return id;
}

void Processes::kill(SpanId id, Span::Outcome outcome) {
  const auto found = states_.find(id);
  if (found == states_.end() || found->second.killed_as != Span::Outcome::kNone) return;
  found->second = {.repeats = found->second.repeats, .killed_as = outcome};
  backend_.kill(id);
}

void Processes::pause(SpanId id) {
  const auto found = states_.find(id);
  if (found == states_.end()) return;
  found->second.is_paused = true;
  backend_.pause(id, *this);
}

void Processes::resume(SpanId id) {
  const auto found = states_.find(id);
  if (found != states_.end() && std::exchange(found->second.is_paused, false)) backend_.resume(id);
}

void Processes::wait(Seconds until) {
  for (const auto& [id, state] : states_) until = std::min(until, state.deadline);
  backend_.wait(until, *this);
  for (const auto& [id, state] : states_) {
    if (state.deadline <= backend_.now()) kill(id, Span::Outcome::kTimedOut);
  }
}

void Processes::kill_all() {
  // Nothing may live to see a service go, and fail for it.
  for (const auto& [id, state] : states_) {
    if (recorder_.span(id).type == Span::Type::kCommand) kill(id);
  }
  for (const auto& [id, state] : states_) pause(id);
  for (const auto& [id, state] : states_) kill(id);
  while (!states_.empty()) wait(kNever);
}

void Processes::logged(ProcessId id, const report::Record& record, Seconds time) {
  recorder_.note(id, record, time);
}

void Processes::exited(ProcessId id, Exit exit) {
  Span& life = recorder_.span(id);
  if (recorder_.has_ended(id) || life.failed()) return;
  State& state = states_.at(id);
  if (exit.outcome == Span::Outcome::kStopped) {
    // A command also stops with its container.
    life.outcome = state.killed_as != Span::Outcome::kNone ? state.killed_as : exit.outcome;
    return;
  }
  life.outcome = exit.outcome;
  life.code = exit.code;
  if (life.type == Span::Type::kCommand) {
    state.deadline = kNever;
    recorder_.end_span(id);
  } else if (life.failed()) {
    kill(id);
  }
}

void Processes::gone(ProcessId id, Remains remains) {
  if (!recorder_.has_ended(id)) recorder_.end_span(id);
  recorder_.note(id, remains);
  states_.erase(id);
}

}  // namespace assertcat::run

// Weighing a call's guards reads the same locals, parameters and calls over and over.
#include <utility>

#include "languages/python/evaluate/evaluation.h"

namespace assertcat::python {
namespace {

// Keeps a long chain of wrappers from copying its reads at each link.
constexpr size_t kMostFramesRead = 64;

// Does all that the reading did. False if it might now go otherwise.
bool repeat(Evaluation& state, const PastReading& past) {
  // Each level of recursion takes a step.
  const bool may_go_too_deep = state.depth > past.depth && state.depth + past.steps > kMaxDepth;
  if (may_go_too_deep || (past.consulted > 0 && past.answers != state.choices.given().size()) ||
      !count_spared_steps(state, past.steps))
    return false;
  state.choices.count_as_consulted(past.consulted);
  llvm::append_range(state.frames_read, past.frames_read);
  if (past.assumed != nullptr) state.assumed = past.assumed;
  return true;
}

// A reading that changes any of these is unlike the next.
auto progress_of(const Evaluation& state) {
  return std::tuple(state.choices.given().size(), state.cycles_met, state.memory.globals.size(),
                    state.memory.enums.size());
}

}  // namespace

bool count_spared_steps(Evaluation& state, size_t steps) {
  const bool is_within_limits = !state.is_exhausted && state.steps + steps <= kMaxStepsPerCall &&
                                steps <= state.memory.steps_left;
  if (!is_within_limits) return false;
  state.steps += steps;
  state.memory.steps_left -= steps;
  return true;
}

Value read_once(Evaluation& state, const Node& node, const Variable* variable,
                const FramePtr& frame, llvm::function_ref<Value()> read) {
  if (state.resolver.project.shortcuts() == Shortcuts::kOff) return read();
  const Task task(&node, variable,
                  reinterpret_cast<size_t>(frame.get()) + static_cast<size_t>(state.choices.allow));
  for (const PastReadings* table : {&state.past, &state.memory.past}) {
    const auto past = table->find(task);
    if (past != table->end() && repeat(state, *past->second)) return past->second->value;
    if (frame) break;
  }
  const auto before = progress_of(state);
  const size_t steps = state.steps;
  const size_t consulted_before = state.choices.times_consulted();
  const size_t reads = state.frames_read.size();
  const Node* assumed = std::exchange(state.assumed, nullptr);
  Value value = read();
  const llvm::ArrayRef frames_read = llvm::ArrayRef(state.frames_read).drop_front(reads);
  if (progress_of(state) == before && !state.is_exhausted && state.steps > steps &&
      frames_read.size() <= kMostFramesRead) {
    const size_t consulted = state.choices.times_consulted() - consulted_before;
    const size_t answers = state.choices.given().size();
    const bool is_lasting = !frame && (consulted == 0 || answers == 0);
    (is_lasting ? state.memory.past : state.past)[task] = std::make_unique<PastReading>(
        value, frame, llvm::SmallVector<FrameRead, 2>(frames_read), state.assumed, state.depth,
        state.steps - steps, consulted, answers);
  }
  if (state.assumed == nullptr) state.assumed = assumed;
  return value;
}

}  // namespace assertcat::python

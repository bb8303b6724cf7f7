#include "languages/bytecode/trace.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>

#include "languages/bytecode/reader.h"

namespace assertcat::bytecode {
namespace {

// Each slot that is stored is also counted as work, so this bounds memory too.
constexpr uint64_t kMaxWork = 50'000'000;

// Values are numbered, so that a frame is cheap to copy and to compare.
using ValueId = uint32_t;
constexpr ValueId kUnknown = 0;
constexpr ValueId kTooMany = 1;

struct Frame {
  std::vector<ValueId> locals;
  std::vector<ValueId> stack;
};

// How a block ends that can go on in several ways. All are indexes of steps.
struct Test {
  size_t branch = 0;
  std::vector<size_t> successors;
};

[[noreturn]] void throw_invalid() { throw_corrupt("code"); }

class Tracer {
 public:
  Tracer(const Code& code, llvm::function_ref<bool(uint32_t)> watched, Budget& budget)
      : code_(code), watched_(watched), budget_(budget) {}

  std::vector<Call> run() {
    number_locals();
    find_blocks();
    flow_to(0, std::vector(local_numbers_.size(), kUnknown), {});
    while (!pending_.empty()) run_block(pending_.extract(pending_.begin()).value());

    std::vector<Call> calls;
    for (const auto& [index, arguments] : arguments_) {
      Call& call = calls.emplace_back(Call{code_.steps[index].offset, code_.steps[index].operand});
      for (const ValueId id : arguments) {
        charge(sizeof(Value) / sizeof(ValueId) + 2 * values_[id].size());
        call.arguments.push_back({values_[id], id == kTooMany, is_retested(id, index)});
      }
    }
    budget_.spend_on_analysis(work_);
    return calls;
  }

 private:
  void charge(uint64_t work) {
    work_ += work;
    if (work_ <= kMaxWork) return;
    budget_.spend_on_analysis(work_);
    throw Unreadable(fmt::format("following its code takes more than the limit of {} million steps",
                                 kMaxWork / 1'000'000));
  }

  [[nodiscard]] size_t first_step_from(uint32_t offset) const {
    return std::ranges::lower_bound(code_.steps, offset, {}, &Step::offset) - code_.steps.begin();
  }

  [[nodiscard]] size_t step_at(uint32_t offset) const {
    const size_t index = first_step_from(offset);
    if (index == code_.steps.size() || code_.steps[index].offset != offset) throw_invalid();
    return index;
  }

  // Only a local that is read needs a place in a frame.
  void number_locals() {
    for (const Step& step : code_.steps) {
      if (step.action == Action::kLoad) local_numbers_.emplace(step.operand, local_numbers_.size());
    }
  }

  void find_blocks() {
    starts_block_.resize(code_.steps.size() + 1);
    for (const Jump& jump : code_.jumps) {
      starts_block_[step_at(jump.from) + 1] = true;
      starts_block_[step_at(jump.to)] = true;
    }
    may_throw_.reserve(code_.steps.size());
    for (const Step& step : code_.steps) may_throw_.push_back(step.may_throw);
    for (const Handler& handler : code_.handlers) {
      const size_t first = step_at(handler.start);
      const size_t end = first_step_from(handler.end);
      if (end < first) throw_invalid();
      starts_block_[first] = starts_block_[end] = starts_block_[step_at(handler.target)] = true;
      // A handler's calls are wanted even if only the machine itself could fail in its range.
      charge(1 + end - first);
      const auto steps = code_.steps.begin();
      if (std::none_of(steps + first, steps + end, std::mem_fn(&Step::may_throw))) {
        may_throw_[first] = true;
      }
    }
  }

  ValueId id_of(std::vector<Constant> constants) {
    const auto [entry, added] = ids_.try_emplace(constants, values_.size());
    if (added) values_.push_back(std::move(constants));
    return entry->second;
  }

  ValueId join(ValueId a, ValueId b) {
    if (a == b || a <= kTooMany || b <= kTooMany) return std::min(a, b);
    std::vector<Constant> both;
    std::ranges::set_union(values_[a], values_[b], std::back_inserter(both));
    charge(32 + 4 * both.size());
    return both.size() > kMaxAlternatives ? kTooMany : id_of(std::move(both));
  }

  // Says whether `known` grew.
  bool join_into(std::vector<ValueId>& known, const std::vector<ValueId>& more) {
    if (known.size() != more.size()) throw_invalid();
    bool grew = false;
    for (size_t i = 0; i < known.size(); ++i) {
      const ValueId joined = join(known[i], more[i]);
      grew |= joined != known[i];
      known[i] = joined;
    }
    return grew;
  }

  void flow_to(size_t index, const std::vector<ValueId>& locals,
               const std::vector<ValueId>& stack) {
    if (index == code_.steps.size()) throw_invalid();
    charge(32 + locals.size() + stack.size());
    predecessors_[index].insert(block_);
    const auto [entry, added] = entries_.try_emplace(index);
    Frame& known = entry->second;
    if (added) known = {locals, stack};
    const bool locals_grew = join_into(known.locals, locals);
    if (join_into(known.stack, stack) || locals_grew || added) pending_.insert(index);
  }

  void flow_to_handlers(uint32_t offset, const Frame& frame) {
    charge(code_.handlers.size());
    for (const Handler& handler : code_.handlers) {
      if (offset < handler.start || offset >= handler.end) continue;
      flow_to(step_at(handler.target), frame.locals,
              std::vector(handler.gets_exception ? 1 : 0, kUnknown));
      if (handler.catches_all) break;
    }
  }

  void run_block(size_t index) {
    block_ = index;
    Frame frame = entries_.at(index);
    bool handlers_are_current = false;
    for (;; ++index) {
      const Step& step = code_.steps[index];
      if (may_throw_[index] && !handlers_are_current) {
        flow_to_handlers(step.offset, frame);
        handlers_are_current = true;
      }
      execute(index, frame);
      if (step.action == Action::kStore) handlers_are_current = false;
      if (!step.falls_through || starts_block_[index + 1] || index + 1 == code_.steps.size()) break;
    }
    const Step& last = code_.steps[index];
    std::vector<size_t> successors;
    for (const Jump& jump : std::ranges::equal_range(code_.jumps, last.offset, {}, &Jump::from)) {
      successors.push_back(step_at(jump.to));
    }
    if (last.falls_through) successors.push_back(index + 1);
    for (const size_t next : successors) flow_to(next, frame.locals, frame.stack);
    if (successors.size() > 1 && last.pops > 0) tests_[block_] = {index, std::move(successors)};
  }

  [[nodiscard]] size_t block_of(size_t index) const {
    return std::prev(entries_.upper_bound(index))->first;
  }

  bool holds(size_t block, ValueId id) {
    const auto& [locals, stack] = entries_.at(block);
    charge(32 + locals.size() + stack.size());
    return llvm::is_contained(locals, id) || llvm::is_contained(stack, id);
  }

  // As in `text = x ? "a" : "b"; if (x) call(text);`, where "b" never arrives.
  bool is_retested(ValueId id, size_t call) {
    const std::vector<Constant>& constants = values_[id];
    if (std::ranges::count(constants, Constant::Type::kText, &Constant::type) < 2) return false;
    llvm::SetVector<size_t> on_the_way;
    on_the_way.insert(block_of(call));
    for (size_t i = 0; i < on_the_way.size(); ++i) {
      for (const size_t block : predecessors_.at(on_the_way[i])) {
        if (holds(block, id)) on_the_way.insert(block);
      }
    }
    const auto leads_away = [&](size_t block) { return !on_the_way.contains(block); };
    for (const size_t block : llvm::drop_begin(on_the_way)) {
      const auto test = tests_.find(block);
      if (test == tests_.end() || llvm::none_of(test->second.successors, leads_away)) continue;
      for (size_t index = block; index < test->second.branch; ++index) {
        const Step& step = code_.steps[index];
        if (step.action == Action::kLoad && chose(step.operand, id, index)) return true;
      }
    }
    return false;
  }

  // Whether the local, as it stands at step `index`, was tested before `id` was made.
  bool chose(uint32_t local, ValueId id, size_t index) {
    while (index-- > 0) {
      charge(1);
      const Step& step = code_.steps[index];
      if (step.operand != local) continue;
      if (step.action == Action::kStore) break;
      const size_t block = block_of(index);
      if (step.action == Action::kLoad && tests_.contains(block) && !holds(block, id)) return true;
    }
    return false;
  }

  void execute(size_t index, Frame& frame) {
    const Step& step = code_.steps[index];
    std::vector<ValueId>& stack = frame.stack;
    if (step.pops > stack.size()) throw_invalid();
    charge(4 + step.pops);
    const auto popped = stack.end() - step.pops;
    switch (step.action) {
      case Action::kConstant:
        charge(32);
        stack.push_back(id_of({Constant{step.constant, step.operand}}));
        return;
      case Action::kLoad:
        stack.push_back(frame.locals[local_numbers_.at(step.operand)]);
        return;
      case Action::kDuplicate: {
        const std::vector<ValueId> copies(stack.end() - step.pushes, stack.end());
        stack.insert(popped, copies.begin(), copies.end());
        return;
      }
      case Action::kSwap:
        std::reverse(popped, stack.end());
        return;
      case Action::kEmptyStack:
        stack.clear();
        return;
      case Action::kStore:
        if (const auto local = local_numbers_.find(step.operand); local != local_numbers_.end()) {
          frame.locals[local->second] = step.pops == 1 ? stack.back() : kUnknown;
        }
        break;
      case Action::kCall:
        // Values only grow, so the last visit sees them all.
        if (watched_(step.operand)) arguments_[index].assign(popped, stack.end());
        break;
      case Action::kCompute:
      case Action::kMention:
        break;
    }
    stack.erase(popped, stack.end());
    stack.insert(stack.end(), step.pushes, kUnknown);
  }

  const Code& code_;
  llvm::function_ref<bool(uint32_t)> watched_;
  Budget& budget_;
  uint64_t work_ = 0;

  std::map<uint32_t, size_t> local_numbers_;
  std::vector<bool> starts_block_;  // by step, as is all below
  std::vector<bool> may_throw_;
  std::map<size_t, Frame> entries_;
  std::map<size_t, std::set<size_t>> predecessors_;
  std::map<size_t, Test> tests_;
  size_t block_ = 0;          // that is being run
  std::set<size_t> pending_;  // earliest first, so that branches meet before what follows is run
  std::map<size_t, std::vector<ValueId>> arguments_;

  std::vector<std::vector<Constant>> values_ = {{}, {}};  // kUnknown and kTooMany
  std::map<std::vector<Constant>, ValueId> ids_;
};

}  // namespace

std::vector<Call> trace_calls(const Code& code, llvm::function_ref<bool(uint32_t)> watched,
                              Budget& budget) {
  return Tracer(code, watched, budget).run();
}

}  // namespace assertcat::bytecode

// Works out what an expression is from the text alone. Each answer is certain or unknown.
#pragma once

#include <set>

#include "languages/python/evaluate/choices.h"
#include "languages/python/resolve/resolver.h"

namespace assertcat::python {

using FrameRead = std::pair<const Node*, size_t>;

// A node, what it is evaluated for, and where.
using Task = std::tuple<const Node*, const void*, size_t>;
struct TaskInfo : llvm::DenseMapInfo<Task> {
  static unsigned getHashValue(const Task& task) {
    const size_t sum = reinterpret_cast<size_t>(std::get<0>(task)) +
                       31 * reinterpret_cast<size_t>(std::get<1>(task)) + 961 * std::get<2>(task);
    return (sum * 0x9E3779B97F4A7C15) >> 32;
  }
};

// What a task gave and did, so that doing it again can be spared.
struct PastReading {
  Value value;
  FramePtr frame;  // keeps its address taken
  llvm::SmallVector<FrameRead, 2> frames_read;
  const Node* assumed;
  int depth;
  size_t steps;
  size_t consulted;
  size_t answers;  // if it consulted the choices, it holds only while no more are made
};
using PastReadings = llvm::DenseMap<Task, std::unique_ptr<PastReading>, TaskInfo>;

// What outlasts an evaluation: the results that rest on no choice, and the budget.
struct Memory {
  llvm::DenseMap<std::pair<const Node*, const Variable*>, Value> globals;  // by binding
  llvm::DenseMap<const Variable*, bool> is_settled_before_use;
  std::unordered_map<const Node*, Value> enums;  // each a dictionary of members by name
  PastReadings past;                             // that had no frame
  size_t steps_left = kStepsForProject;
};

// Of one call or expression, over all its combinations of choices.
struct Evaluation {
  Resolver& resolver;
  Memory& memory;
  Choices choices;
  // The parameters and loops whose value a frame gave, each with the id of its function's frame.
  std::vector<FrameRead> frames_read;
  // A parameter without a frame, of which something was taken for granted.
  const Node* assumed = nullptr;
  llvm::SmallDenseSet<Task, 8, TaskInfo> in_progress{};
  size_t cycles_met = 0;
  PastReadings past{};  // in this combination of choices
  size_t steps = 0;
  int depth = 0;
  bool is_exhausted = false;

  // False if it is in progress already.
  bool begin(const Task& task) {
    const bool is_new = in_progress.insert(task).second;
    if (!is_new) ++cycles_met;
    return is_new;
  }

  // Moves on to the next combination of choices. False after the last.
  bool next_combination() {
    past.clear();
    return choices.next();
  }

  // Counts work against the limits. False once one is passed.
  bool take_step() {
    is_exhausted = is_exhausted || ++steps > kMaxStepsPerCall || memory.steps_left == 0 ||
                   !resolver.project.allows_depth(depth);
    if (!is_exhausted) --memory.steps_left;
    return !is_exhausted;
  }
};

// repeats.cpp
// Counts steps that a shortcut spares, so that the limits stay where they are. False, with none
// counted, if taking them might pass one.
bool count_spared_steps(Evaluation& state, size_t steps);
// What `read` gives for a node, or for a binding of the variable, in the frame. Where it has been
// called before and must come out the same, it is not called again.
Value read_once(Evaluation& state, const Node& node, const Variable* variable,
                const FramePtr& frame, llvm::function_ref<Value()> read);

// expressions.cpp
Value evaluate(Evaluation& state, const Node& node, const FramePtr& frame);
// The same with no new choice.
Value evaluate_as_chosen(Evaluation& state, const Node& node, const FramePtr& frame);
// Like elements_of(), and also for an enum.
Value iterate(Evaluation& state, const Value& value, Order order = Order::kMatters);
// What a kFor or kForClause runs over, as a tuple, or an unknown value.
Value items_of_loop(Evaluation& state, const Node& loop, const FramePtr& frame);
// One of the items, in a combination of its own for each.
Value choose_item(Evaluation& state, const Question& question, const Value& items);

// conditions.cpp
Question question_for(Evaluation& state, const Node& test, const FramePtr& frame);
// The truth of a test or a kCase: as evaluated, as chosen, or else as newly chosen if that is
// allowed.
std::optional<bool> decide(Evaluation& state, const Node& test, const FramePtr& frame);
// The clause of an `if` or `match` statement that is taken; kNoLine if none is.
std::optional<int> clause_taken(Evaluation& state, Module& module, int first,
                                const FramePtr& frame);

// reaching.cpp
// The binding that is the latest at `use`, or for null once the variable's scope has run.
std::variant<const Node*, Cause> reaching_binding(Evaluation& state, const Variable& variable,
                                                  const Node* use, const FramePtr& frame);

// variables.cpp
Value read_name(Evaluation& state, const Node& name, const FramePtr& frame);
Value read_variable(Evaluation& state, const Variable& variable, const Node* use,
                    const FramePtr& frame);
// What an assignment gives one of its targets, as far as no use may change it.
Value read_assigned(Evaluation& state, const Node& target, const Value& whole);
// What a name or an attribute is, if any of these may be the latest that it was given.
Value one_of(Values alternatives, const Node& culprit);

// members.cpp
Value attribute(Evaluation& state, const Value& object, std::string_view name, const Node& at);
// Adds to an unknown value the class that its annotation names.
Value annotated(Evaluation& state, const Node* annotation, Value value);

// records.cpp
bool is_enum(Evaluation& state, const Node& definition);
const Value& members_of_enum(Evaluation& state, const Node& definition);
// The annotation of an attribute in the body of the class or of a base; null if it has none.
const Node* annotation_of(Evaluation& state, const Node& definition, std::string_view name);
// None unless the object is a dataclass or NamedTuple with that field.
std::optional<Value> field_of(Evaluation& state, const Instance& object, std::string_view name);

// calls.cpp
Value evaluate_call(Evaluation& state, const Node& call, const FramePtr& frame);
// `at` is a kCall, or whatever else runs the function with no arguments.
Value result_of(Evaluation& state, const Node& at, const FramePtr& frame, const Value& callee);
// What calling `callee` runs in the end: past partials, and a class's __init__.
Value target_of(Evaluation& state, const Value& callee, const Node& at);
// Null if the callee is no function of ours.
std::shared_ptr<Frame> enter(Evaluation& state, const Node& call, const FramePtr& caller,
                             const Value& callee);

}  // namespace assertcat::python

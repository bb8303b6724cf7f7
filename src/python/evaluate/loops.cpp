#include "python/evaluate/evaluator.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// True if the loop is running whenever control is at `anchor`. A function that is defined in it may
// run at any time.
bool is_running_at(const Node& loop, const Node& anchor) {
  const Scope scope = scope_of(loop[0]);
  if (anchor.module != loop.module || scope_of(anchor).function() != scope.function()) return false;
  return loop.is(kFor) ? loop.line != anchor.line && loop.module->encloses(loop.line, anchor.line)
                       : scope.encloses(scope_of(anchor));
}

}  // namespace

Value Evaluator::loop_values(const Node& loop, const FramePtr& frame) {
  if (loop.children.size() != 2) return unknown(&loop);
  Value values = iterate(evaluate(loop[1], frame), Order::kAny);
  if (values.is(Type::kUnknown) && values.node == nullptr) values.node = &loop[1];
  return values;
}

Value Evaluator::loop_item(const Node& loop, const FramePtr& frame) {
  const Question question{&loop, id_of(frame)};
  ++choices_made_;
  const bool is_running = frame && frame->anchor != nullptr && is_running_at(loop, *frame->anchor);
  const bool is_pinned = world_.choices.is_pinned(question);
  if (!is_running && !is_pinned) {
    return unknown(&loop[0], "is a loop's variable, read outside the loop's own body");
  }
  Value values = loop_values(loop, frame);
  if (values.is(Type::kUnknown)) return values;
  if (values.items().empty()) {
    world_.is_impossible = true;
    return unknown(&loop[1], "is empty");
  }
  if (!is_pinned && !llvm::is_contained(world_.loops, question)) world_.loops.push_back(question);
  return values.items()[choose(question, values.items().size())];
}

Value Evaluator::evaluate_comprehension(const Node& node, const FramePtr& frame) {
  std::vector<Value> items;
  if (std::optional<Value> failure = collect(node, 1, frame, items)) return *failure;
  const Type type = node.text != "{" ? Type::kList : node[0].is(kPair) ? Type::kDict : Type::kSet;
  return make_container(type, std::move(items));
}

// Runs the clauses from number `clause` on. Gives the unknown value that stopped it, if one did.
std::optional<Value> Evaluator::collect(const Node& node, size_t clause, const FramePtr& frame,
                                        std::vector<Value>& items) {
  if (clause == node.children.size()) {
    items.push_back(evaluate(node[0], frame));
    const bool is_broken_pair = node[0].is(kPair) && items.back().is(Type::kUnknown);
    return is_broken_pair ? std::optional(items.back()) : std::nullopt;
  }
  if (node[clause].is(kIfClause)) {
    const Value test = evaluate(node[clause][0], frame);
    const std::optional<bool> passes = truth_of(test);
    if (!passes) return test.is(Type::kUnknown) ? test : unknown();
    return *passes ? collect(node, clause + 1, frame, items) : std::nullopt;
  }
  if (evaluate(node[clause].last(), frame).is(Type::kSet)) return unknown();
  Value values = loop_values(node[clause], frame);
  if (values.is(Type::kUnknown)) return values;
  for (size_t index = 0; index < values.items().size(); ++index) {
    world_.choices.pin({&node[clause], id_of(frame)}, index);
    std::optional<Value> failure = collect(node, clause + 1, frame, items);
    world_.choices.unpin();
    if (failure) return failure;
  }
  return std::nullopt;
}

}  // namespace assertcat::python

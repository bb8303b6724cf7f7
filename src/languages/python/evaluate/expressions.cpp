#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/evaluate/evaluation.h"
#include "languages/python/values/formatting.h"
#include "languages/python/values/operators.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

Value evaluate_string(Evaluation& state, const Node& node, const FramePtr& frame) {
  // No limit applies to what is written out.
  if (std::optional<std::string> literal = node.literal()) return std::move(*literal);
  std::vector<Value> parts;
  for (const Node* piece : node.children) {
    if (piece->is(kText)) {
      parts.emplace_back(std::string(piece->text));
      continue;
    }
    const Value value = evaluate(state, (*piece)[0], frame);
    const Value spec = evaluate(state, (*piece)[1], frame);
    parts.push_back(spec.text() != nullptr ? format_field(value, piece->text, *spec.text())
                                           : unknown_from({{value, spec}}));
    if (const auto* unknown = parts.back().as<Unknown>(); unknown && unknown->culprit == nullptr)
      parts.back() = Unknown{unknown->cause, piece->children.front(), unknown->parameter};
  }
  return concatenate(parts);
}

Value evaluate_container(Evaluation& state, const Node& node, Collection type,
                         const FramePtr& frame) {
  std::vector<Value> items;
  for (const Node* child : node.children) {
    if (!child->is(kStarred) && !child->is(kDoubleStarred)) {
      items.push_back(evaluate(state, *child, frame));
      if (type == Collection::kDict && !items.back().is(Collection::kTuple)) return items.back();
      continue;
    }
    Value more = evaluate(state, (*child)[0], frame);
    if (type != Collection::kDict) more = iterate(state, more);
    if (!more.is(type == Collection::kDict ? type : Collection::kTuple))
      return unknown_from({&more, 1});
    llvm::append_range(items, more.items());
  }
  return make_container(type, std::move(items));
}

Value evaluate_subscript(Evaluation& state, const Node& node, const FramePtr& frame) {
  Value container = evaluate(state, node[0], frame);
  if (container.is<Class>()) {
    if (!is_enum(state, *container.type()->definition)) return container;
    container = Value(members_of_enum(state, *container.type()->definition));
  }
  if (container.is_external("sys.modules")) return one_of(state.resolver.names.resolve(node), node);
  if (node.children.size() != 2) return Unknown{Cause::kNotEvaluated};
  if (!node[1].is(kSlice)) return subscript(container, evaluate(state, node[1], frame));
  const Node& bounds = node[1];
  const std::string_view text = node.module->text_of(bounds);
  if (std::ranges::count(text, ':') != 1) return unknown_from({&container, 1});
  const bool has_start = !text.starts_with(':');
  const bool has_stop = bounds.children.size() > (has_start ? 1 : 0);
  const Value start = has_start ? evaluate(state, bounds[0], frame) : int64_t{0};
  return slice(container, start, has_stop ? evaluate(state, bounds.last(), frame) : INT64_MAX);
}

Value evaluate_operator(Evaluation& state, const Node& node, const FramePtr& frame) {
  Value result = evaluate(state, node[0], frame);
  for (const Node* operand : node.children.drop_front()) {
    if (node.is(kBinary)) {
      result = apply_binary(node.text, result, evaluate(state, *operand, frame));
      continue;
    }
    const std::optional<bool> is_true = truth_of(result);
    if (!is_true) return unknown_from({{result, evaluate_as_chosen(state, *operand, frame)}});
    if (*is_true == (node.text == "or")) break;
    result = evaluate(state, *operand, frame);
  }
  return result;
}

Value evaluate_comparison(Evaluation& state, const Node& node, const FramePtr& frame) {
  Value left = evaluate(state, node[0], frame);
  Value result;
  for (size_t index = 1; index + 1 < node.children.size(); index += 2) {
    Value right = evaluate(state, node[index + 1], frame);
    result = compare(node[index].text, left, right);
    if (truth_of(result) != true) break;
    left = std::move(right);
  }
  return result;
}

// True for the last clause of `[draw() for _ in range(32)]`, whose item is the same for each turn.
bool ignores_its_turn(Evaluation& state, const Node& clause) {
  if (state.resolver.project.shortcuts() == Shortcuts::kOff || &clause != &clause.parent->last() ||
      !clause[0].is(kName))
    return false;
  const Variable* variable = state.resolver.names.variable_of(clause[0]);
  return variable != nullptr && variable->reads.empty() && variable->deferred_reads.empty();
}

// Runs the clauses from number `clause` on. Gives the unknown value that stopped it, if one did.
std::optional<Value> collect(Evaluation& state, const Node& node, size_t clause,
                             const FramePtr& frame, std::vector<Value>& items) {
  if (clause == node.children.size()) {
    items.push_back(evaluate(state, node[0], frame));
    return node[0].is(kPair) && items.back().is<Unknown>() ? std::optional(items.back())
                                                           : std::nullopt;
  }
  const Value source = evaluate(state, node[clause].last(), frame);
  if (node[clause].is(kIfClause)) {
    const std::optional<bool> passes = truth_of(source);
    if (!passes) return unknown_from({&source, 1});
    return *passes ? collect(state, node, clause + 1, frame, items) : std::nullopt;
  }
  const Value values = iterate(
      state, source, node.text == "{" && !node[0].is(kPair) ? Order::kAny : Order::kMatters);
  if (values.is<Unknown>() || node[clause].children.size() != 2) return unknown_from({&values, 1});
  for (size_t index = 0; index < values.items().size(); ++index) {
    const FramePtr turn = make_turn(node[clause], frame, values, index);
    const size_t steps = state.steps;
    const size_t consulted = state.choices.times_consulted();
    if (auto failure = collect(state, node, clause + 1, turn, items)) return failure;
    // The first turn also works out the constants. The second is like all that follow.
    if (index != 1 || !ignores_its_turn(state, node[clause])) continue;
    const Value item = items.back();
    const size_t rest = values.items().size() - 2;
    if (item.without_none().is<Unknown>() &&
        (state.choices.times_consulted() == consulted || state.choices.given().empty()) &&
        count_spared_steps(state, rest * (state.steps - steps))) {
      items.insert(items.end(), rest, item);
      break;
    }
  }
  return std::nullopt;
}

Value evaluate_comprehension(Evaluation& state, const Node& node, const FramePtr& frame) {
  std::vector<Value> items;
  if (std::optional<Value> failure = collect(state, node, 1, frame, items)) return *failure;
  using C = Collection;
  const C braces = node[0].is(kPair) ? C::kDict : C::kSet;
  return make_container(node.text == "{"   ? braces
                        : node.text == "[" ? C::kList
                                           : C::kIterator,
                        std::move(items));
}

Value dispatch(Evaluation& state, const Node& node, const FramePtr& frame) {
  switch (node.kind) {
    case kName:
      return read_name(state, node, frame);
    case kAttribute:
      return attribute(state, evaluate(state, node[0], frame), node.text, node);
    case kSubscript:
      return evaluate_subscript(state, node, frame);
    case kCall:
      return evaluate_call(state, node, frame);
    case kString:
      return evaluate_string(state, node, frame);
    case kNumber:
      return parse_number(node.text);
    case kTrue:
    case kFalse:
      return node.is(kTrue);
    case kNone:
      return None{};
    case kTuple:
    case kPair:
      return evaluate_container(state, node, Collection::kTuple, frame);
    case kList:
      return evaluate_container(state, node, Collection::kList, frame);
    case kSet:
      return evaluate_container(state, node, Collection::kSet, frame);
    case kDict:
      return evaluate_container(state, node, Collection::kDict, frame);
    case kUnary:
      return apply_unary(node.text, evaluate(state, node[0], frame));
    case kBinary:
    case kBoolean:
      return evaluate_operator(state, node, frame);
    case kComparison:
      return evaluate_comparison(state, node, frame);
    case kConditional:
      if (const auto holds = decide(state, node[1], frame))
        return evaluate(state, node[*holds ? 0 : 2], frame);
      return unknown_from({{evaluate(state, node[1], frame)}});
    case kLambda:
      return Function{&node, frame};
    case kComprehension:
      return evaluate_comprehension(state, node, frame);
    case kAwait:
    case kWalrus:
    case kAssign:
      return evaluate(state, node.last(), frame);
    default:
      return {};
  }
}

}  // namespace

Value evaluate(Evaluation& state, const Node& node, const FramePtr& frame) {
  if (!state.take_step()) return Unknown{Cause::kTooMuchWork, &node};
  const llvm::SaveAndRestore deeper(state.depth, state.depth + 1);
  Value value = dispatch(state, node, frame);
  if (value.is_external("typing.TYPE_CHECKING")) return false;
  if (value.is<External>() && value.as<External>()->name.starts_with("__main__"))
    return Unknown{Cause::kRunTime, &node};
  if (!value.is<Unknown>()) return value;
  // Whichever of several modules, or way round a cycle of imports, it is: all may lead to a
  // library.
  if (value.is(Cause::kAmbiguousModule) || value.is(Cause::kCircular)) {
    if (std::string name = state.resolver.names.external_name(node); !name.empty())
      return External{name};
  }
  Unknown unknown = *value.as<Unknown>();
  if (unknown.culprit == nullptr) unknown.culprit = &node;
  unknown.is_foreign =
      unknown.is_foreign || (node.kind >= kString && node.kind <= kDict) || node.is(kComprehension);
  return unknown;
}

Value evaluate_as_chosen(Evaluation& state, const Node& node, const FramePtr& frame) {
  const llvm::SaveAndRestore frozen(state.choices.allow, Choices::Allow::kNone);
  return evaluate(state, node, frame);
}

Value iterate(Evaluation& state, const Value& value, Order order) {
  if (!value.is<Class>() || !is_enum(state, *value.type()->definition))
    return elements_of(value, order);
  const Value& by_name = members_of_enum(state, *value.type()->definition);
  std::vector<Value> members;
  for (const Value& pair : by_name.items()) {
    // A second name for a value is no member of its own.
    if (pair.items()[1].as<EnumMember>()->name == *pair.items()[0].text())
      members.push_back(pair.items()[1]);
  }
  return by_name.is<Unknown>() ? by_name : make_container(Collection::kTuple, std::move(members));
}

Value items_of_loop(Evaluation& state, const Node& loop, const FramePtr& frame) {
  if (loop.children.size() != 2) return Unknown{Cause::kNotEvaluated, &loop};
  const Value items = iterate(state, evaluate(state, loop[1], frame), Order::kAny);
  const auto* unknown = items.as<Unknown>();
  return unknown != nullptr && unknown->culprit == nullptr ? Unknown{unknown->cause, &loop[1]}
                                                           : items;
}

Value choose_item(Evaluation& state, const Question& question, const Value& items) {
  if (items.is<Unknown>()) return items.as<Unknown>()->derived();
  if (items.items().empty()) return Unknown{Cause::kUnreachable};
  const std::optional<size_t> index = state.choices.choose(question, items.items().size());
  return index ? items.items()[*index] : Value();
}

}  // namespace assertcat::python

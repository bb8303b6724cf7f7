#include <algorithm>

#include <llvm/ADT/ScopeExit.h>

#include "python/bounds.h"
#include "python/evaluate/evaluator.h"
#include "python/values/formatting.h"
#include "python/values/operators.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// Without a program we run on a worker's stack; with one, on a deep one.
constexpr int kMaxDepthAlone = 100;
constexpr int kMaxDepth = 8 * kMaxWrapperDepth;

constexpr const char* kTooMuchWork =
    "takes more than the limit of 1,000,000 steps or 8,000 levels to work out";

// Two tests with one text are one question, unless a call in them may answer differently.
Question question_for(const Node& test, const FramePtr& frame) {
  if (test.any([](const Node& node) { return node.is(kCall); })) return {&test, id_of(frame)};
  const Scope function = scope_of(test).function();
  return {function.is_module() ? static_cast<const void*>(test.module) : &function.definition(),
          id_of(frame), test.module->text_of(test)};
}

bool share_a_name(const Node& a, const Node& b) {
  return a.any([&](const Node& one) {
    return one.is(kName) &&
           b.any([&](const Node& other) { return other.is(kName) && other.text == one.text; });
  });
}

bool is_negation(const Node& node) { return node.is(kUnary) && node.text == "not"; }

}  // namespace

bool World::next() {
  tests.clear();
  rival_bindings.clear();
  loops.clear();
  parameters.clear();
  doubt.clear();
  is_exhausted = is_impossible = false;
  return choices.next();
}

bool World::take_step(int depth) {
  if (depth <= kMaxDepth && ++steps <= kMaxEvaluationSteps) return true;
  is_exhausted = true;
  doubt = std::string("it ") + kTooMuchWork;
  return false;
}

Program& Evaluator::program() const {
  if (program_ == nullptr) throw NeedsProgram{};
  return *program_;
}

bool Evaluator::is_in_catalog(const Node& node) const {
  return program_ == nullptr || program_->file_of(*node.module).in_catalog;
}

size_t Evaluator::choose(const Question& question, size_t count) {
  ++choices_made_;
  return world_.choices.choose(question, count);
}

Value Evaluator::evaluate(const Argument& argument) {
  return argument.value ? *argument.value : evaluate(*argument.node, argument.frame);
}

Value Evaluator::evaluate(const Node& node, const FramePtr& frame) {
  if (depth_ > kMaxDepthAlone) (void)program();
  if (!world_.take_step(depth_)) {
    ++choices_made_;
    return unknown(&node, kTooMuchWork);
  }
  ++depth_;
  Value value = dispatch(node, frame);
  --depth_;
  if (value.is(Type::kUnknown) && value.node == nullptr) value.node = &node;
  return value;
}

const std::vector<Value>& Evaluator::possible_values(const Node& node) {
  // The entry is empty while it is worked out, which ends any cycle.
  const auto [entry, is_new] = possible_values_.try_emplace(&node);
  std::vector<Value>& known = entry->second;
  if (!is_new) return known;
  World outer = std::exchange(world_, {});
  const auto outer_progress = std::exchange(in_progress_, {});
  const size_t outer_choices = choices_made_;
  const FramePtr frame = std::make_shared<Frame>(Frame{.anchor = &node});
  std::vector<Value> values;
  bool is_cut_short = false;
  do {
    values.push_back(evaluate(node, frame));
    is_cut_short = world_.is_exhausted || values.size() > kMaxMessagesPerCall;
    if (is_cut_short) values.push_back(unknown(&node));
  } while (!is_cut_short && world_.next());
  // What we gave up on might be an assertion, and must not pass in silence.
  if (is_cut_short) values.back().is_an_assertion = true;
  world_ = std::move(outer);
  in_progress_ = outer_progress;
  choices_made_ = outer_choices;
  return known = std::move(values);
}

Value Evaluator::dispatch(const Node& node, const FramePtr& frame) {
  switch (node.kind) {
    case kName:
      return evaluate_name(node, node.text, frame);
    case kDef:
    case kClass:
    case kImport:
      return read_binding(node, node.text, frame);
    case kAttribute:
      return attribute(evaluate(node[0], frame), node.text, node);
    case kSubscript: {
      Value container = evaluate(node[0], frame);
      if (container.is(Type::kClass) && !is_enum(*container.node)) return container;
      if (node.children.size() != 2) return unknown();
      if (node[1].is(kSlice)) return evaluate_slice(container, node[1], frame);
      const Value index = evaluate(node[1], frame);
      if (container.is_external("sys.modules") && index.is(Type::kString))
        return find_module(node, index.text);
      return container.is(Type::kClass) ? find_enum_member(container, "name", index)
                                        : subscript(container, index);
    }
    case kCall:
      return evaluate_call(node, frame);
    case kString:
      return evaluate_string(node, frame);
    case kNumber:
      return parse_number(node.text);
    case kTrue:
    case kFalse:
      return make_bool(node.is(kTrue));
    case kNone:
      return {.type = Type::kNone};
    case kTuple:
    case kPair:
      return evaluate_container(node, Type::kTuple, frame);
    case kList:
      return evaluate_container(node, Type::kList, frame);
    case kSet:
      return evaluate_container(node, Type::kSet, frame);
    case kDict:
      return evaluate_container(node, Type::kDict, frame);
    case kUnary:
      return apply_unary(node.text, evaluate(node[0], frame));
    case kBinary:
    case kBoolean:
      return evaluate_operator(node, frame);
    case kComparison:
      return evaluate_comparison(node, frame);
    case kConditional:
      return evaluate_conditional(node, frame);
    case kLambda:
      return {.type = Type::kFunction, .node = &node, .frame = frame};
    case kComprehension:
      return evaluate_comprehension(node, frame);
    case kWalrus:
    case kAssign:
      return evaluate(node.last(), frame);
    default:
      return unknown();
  }
}

// Of `[a:b]`, `[a:]` and `[:b]`.
Value Evaluator::evaluate_slice(const Value& container, const Node& bounds, const FramePtr& frame) {
  const std::string_view text = bounds.module->text_of(bounds);
  if (std::ranges::count(text, ':') != 1)
    return unknown(&bounds, "is a slice that assertcat does not evaluate");
  const bool has_start = !text.starts_with(':');
  const bool has_stop = bounds.children.size() > (has_start ? 1 : 0);
  return slice(container, has_start ? evaluate(bounds[0], frame) : make_int(0),
               has_stop ? evaluate(bounds.last(), frame) : make_int(INT64_MAX));
}

Value Evaluator::evaluate_string(const Node& node, const FramePtr& frame) {
  if (node.style != Style::kFormatted && node.find_child(kField) == nullptr) {
    // No limit applies to what is written out.
    Value literal{.type = Type::kString};
    for (const Node* piece : node.children) literal.text += piece->text;
    return literal;
  }
  std::vector<Value> parts;
  for (const Node* piece : node.children) {
    if (piece->is(kText)) {
      parts.push_back(make_string(std::string(piece->text)));
      continue;
    }
    const Value value = evaluate((*piece)[0], frame);
    const Value spec = evaluate((*piece)[1], frame);
    parts.push_back(
        find_unknown({{value, spec}}).value_or(format_field(value, piece->text, spec.text)));
    if (parts.back().is(Type::kUnknown) && parts.back().node == nullptr) {
      parts.back().node = piece->children.front();
    }
  }
  return concatenate(parts);
}

Value Evaluator::evaluate_container(const Node& node, Type type, const FramePtr& frame) {
  std::vector<Value> items;
  for (const Node* child : node.children) {
    if (!child->is(kStarred) && !child->is(kDoubleStarred)) {
      items.push_back(evaluate(*child, frame));
      if (type == Type::kDict && !items.back().is(Type::kTuple)) return items.back();
      continue;
    }
    Value more = evaluate((*child)[0], frame);
    if (type != Type::kDict) more = iterate(more);
    if (more.is(Type::kUnknown)) return more;
    if (type == Type::kDict && !more.is(Type::kDict)) return unknown();
    items.insert(items.end(), more.items().begin(), more.items().end());
  }
  return make_container(type, std::move(items));
}

Value Evaluator::evaluate_operator(const Node& node, const FramePtr& frame) {
  Value result = evaluate(node[0], frame);
  for (const Node* operand : node.children.drop_front()) {
    if (node.is(kBinary)) {
      result = apply_binary(node.text, result, evaluate(*operand, frame));
      continue;
    }
    const std::optional<bool> is_true = truth_of(result);
    if (!is_true) {
      // An assertion is true, so `sdk_function or fallback` is itself.
      if (result.is(Type::kUnknown) || (!result.is_data() && node.text == "or")) return result;
      return unknown();
    }
    if (*is_true == (node.text == "or")) break;
    result = evaluate(*operand, frame);
  }
  return result;
}

Value Evaluator::evaluate_comparison(const Node& node, const FramePtr& frame) {
  Value left = evaluate(node[0], frame);
  Value result = unknown();
  for (size_t index = 1; index + 1 < node.children.size(); index += 2) {
    Value right = evaluate(node[index + 1], frame);
    result = compare(node[index].text, left, right);
    if (truth_of(result) != true) break;
    left = std::move(right);
  }
  return result;
}

std::optional<bool> Evaluator::truth(const Node& test, const FramePtr& frame) {
  if (is_negation(test)) {
    const std::optional<bool> inner = truth(test[0], frame);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (!world_.tests.empty()) {
    if (const auto chosen = world_.choices.answer_to(question_for(test, frame))) {
      ++choices_made_;
      return *chosen == 0;
    }
  }
  if (!test.is(kBoolean)) return truth_of(evaluate(test, frame));
  const bool decisive = test.text == "or";
  std::optional<bool> result = !decisive;
  for (const Node* operand : test.children) {
    const std::optional<bool> each = truth(*operand, frame);
    if (each == decisive) return decisive;
    if (!each) result.reset();
  }
  return result;
}

Value Evaluator::evaluate_conditional(const Node& node, const FramePtr& frame) {
  const Node* test = &node[1];
  bool is_negated = false;
  for (; is_negation(*test); test = test->children.front()) is_negated = !is_negated;
  std::optional<bool> is_true = truth(*test, frame);
  if (!is_true) {
    const bool is_independent = std::ranges::all_of(world_.tests, [&](const World::Test& other) {
      return llvm::is_contained(open_tests_, other.node) || !share_a_name(*test, *other.node);
    });
    world_.tests.push_back({test, frame, is_independent});
    is_true = choose(question_for(*test, frame), 2) == 0;
  }
  open_tests_.push_back(test);
  const auto close = llvm::make_scope_exit([&] { open_tests_.pop_back(); });
  return evaluate(*is_true != is_negated ? node[0] : node[2], frame);
}

}  // namespace assertcat::python

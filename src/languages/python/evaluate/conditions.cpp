#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/evaluate/evaluation.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/values/operators.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// The first variable of a test that is made of literals and of local names that never change.
const Variable* stable_variable_of(Evaluation& state, const Node& test) {
  const Variable* first = nullptr;
  const bool may_change = test.any([&](const Node& node) {
    if (!node.is(kName))
      return node.is(kAttribute) || node.is(kSubscript) || node.is(kCall) || node.is(kAwait);
    const Variable* variable = state.resolver.names.variable_of(node);
    const Node* binding = variable != nullptr ? variable->only_binding() : nullptr;
    if (binding == nullptr || binding->is(kImport)) return true;
    if (first == nullptr) first = variable;
    const auto is_looked_into = [](const Node* read) {
      return read->is_child(kAttribute, 0) || read->is_child(kSubscript, 0);
    };
    const bool is_a_test = binding->is_child(kAssign, 0) && binding->parent->last().is(kComparison);
    return !is_a_test &&
           (variable->scope.is_module() || std::ranges::any_of(variable->reads, is_looked_into)) &&
           state.resolver.mutation.may_change(*binding, Subject::kContainer);
  });
  return may_change ? nullptr : first;
}

// Of `or`, or with `decisive` false of `and`.
template <class Test>
std::optional<bool> combine(llvm::ArrayRef<const Node*> operands, bool decisive, const Test& test) {
  std::optional<bool> result = !decisive;
  for (const Node* operand : operands) {
    const std::optional<bool> each = test(*operand);
    if (each == decisive) return decisive;
    if (!each) result.reset();
  }
  return result;
}

std::optional<bool> matches(Evaluation& state, const Node& pattern, const Value& subject,
                            const FramePtr& frame) {
  if (pattern.is(kCapture)) return true;
  if (pattern.is(kEither)) {
    return combine(pattern.children, true,
                   [&](const Node& each) { return matches(state, each, subject, frame); });
  }
  const bool by_identity = pattern.is(kTrue) || pattern.is(kFalse) || pattern.is(kNone);
  if (!by_identity && !pattern.is(kString) && !pattern.is(kNumber) && !pattern.is(kAttribute))
    return std::nullopt;
  return truth_of(compare(by_identity ? "is" : "==", subject, evaluate(state, pattern, frame)));
}

std::optional<bool> evaluate_test(Evaluation& state, const Node& test, const FramePtr& frame) {
  if (!test.is(kBoolean) && !test.is(kCase)) return truth_of(evaluate(state, test, frame));
  // A new choice is made for the whole test, and not for its parts.
  const llvm::SaveAndRestore whole(state.choices.allow,
                                   std::min(state.choices.allow, Choices::Allow::kTurnsAndPicks));
  const size_t patterns = test.children.size() - (test.last().is(kIfClause) ? 1 : 0);
  if (test.is(kCase) && patterns != 1) return std::nullopt;
  return combine(test.children, test.text == "or", [&](const Node& part) {
    if (test.is(kBoolean) || part.is(kIfClause))
      return decide(state, part.is(kIfClause) ? part[0] : part, frame);
    const Node& subject = test.module->subject(test.module->lines()[test.line].parent);
    return matches(state, part, evaluate(state, subject, frame), frame);
  });
}

}  // namespace

Question question_for(Evaluation& state, const Node& test, const FramePtr& frame) {
  return {Question::Type::kTest, &test, frame_at(test, frame),
          test.is(kCase) ? nullptr : stable_variable_of(state, test)};
}

std::optional<bool> decide(Evaluation& state, const Node& test, const FramePtr& frame) {
  if (test.is(kUnary) && test.text == "not") {
    const std::optional<bool> inner = decide(state, test[0], frame);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (const std::optional<bool> truth = evaluate_test(state, test, frame)) return truth;
  if (state.is_exhausted) return std::nullopt;
  const std::optional<size_t> way = state.choices.choose(question_for(state, test, frame), 2);
  return way ? std::optional(*way == 0) : std::nullopt;
}

std::optional<int> clause_taken(Evaluation& state, Module& module, int first,
                                const FramePtr& frame) {
  const std::span<const Line> lines = module.lines();
  const int end = end_of_statement(module, first);
  for (int clause = lines[first].kind == LineKind::kMatch ? first + 1 : first; clause < end;
       clause = lines[clause].after) {
    const std::optional<bool> holds =
        lines[clause].kind == LineKind::kElse ? true : decide(state, module.subject(clause), frame);
    if (holds != false) return holds ? std::optional(clause) : std::nullopt;
  }
  return kNoLine;
}

}  // namespace assertcat::python

#include "python/sites/dependence.h"

#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

namespace assertcat::python {

using enum NodeKind;

namespace {

// True if the test asks about the name itself, and not about what is made from it.
bool is_bare_in(const Node& name, const Node& test) {
  const Node* node = &name;
  while (node != &test && (node->parent->is(kComparison) || node->parent->is(kBoolean) ||
                           node->parent->is(kUnary))) {
    node = node->parent;
  }
  return node == &test;
}

}  // namespace

std::vector<int> earlier_clauses(const Module& module, int line) {
  const std::span<const Line> lines = module.lines();
  const int parent = lines[line].parent;
  std::vector<int> clauses;
  while ((lines[line].continues_statement() || lines[line].kind == LineKind::kCase) &&
         line > parent + 1) {
    --line;
    while (lines[line].parent != parent) line = lines[line].parent;
    clauses.push_back(line);
  }
  std::ranges::reverse(clauses);
  return clauses;
}

bool Dependence::is_selective(const Node& expression, const FramePtr& frame) {
  seen_.clear();
  tested_ = &expression;
  return flows_into(expression, frame);
}

bool Dependence::is_under_selective_test(Module& module, int line, const FramePtr& frame) {
  seen_.clear();
  tested_ = nullptr;
  return flows_into_tests(module, line, frame);
}

bool Dependence::selects_by(const Node& loop, const FramePtr& frame) const {
  return llvm::is_contained(message_.loops, Question{&loop, id_of(frame)});
}

bool Dependence::is_in_selecting_loop(const Node& node, const FramePtr& frame) const {
  return std::ranges::any_of(message_.loops, [&](const Question& question) {
    const auto& loop = *static_cast<const Node*>(question.subject);
    return question.frame == id_of(frame) && loop.module == node.module &&
           node.module->encloses(loop.line, node.line);
  });
}

bool Dependence::flows_into(const Node& expression, const FramePtr& frame) {
  return expression.any([&](const Node& node) {
    if (node.is(kUnparsed)) return true;
    if (node.is(kConditional) && node.parent != nullptr) {
      const auto is_its_test = [&](const World::Test& test) {
        return node[1].any([&](const Node& part) { return &part == test.node; });
      };
      if (std::ranges::any_of(message_.tests, is_its_test)) return true;
    }
    const Variable* variable = node.is(kName) ? evaluator_.variable_of(node) : nullptr;
    if (variable == nullptr) return false;
    const FramePtr home = Evaluator::frame_for(variable->scope, frame);
    if (node.is_child(kAttribute, 0) && home && home->function != nullptr && must_hit_ &&
        !is_behind_call_ && !node.parent->is_child(kCall, 0) &&
        evaluator_.evaluate(node, frame).call != nullptr &&
        evaluator_.evaluate(*node.parent, frame).is_data()) {
      return true;  // what a caller gave the object's constructor
    }
    return home && seen_.emplace(variable, id_of(home)).second &&
           flows_into_variable(*variable, node, home);
  });
}

bool Dependence::flows_into_variable(const Variable& variable, const Node& use,
                                     const FramePtr& frame) {
  const Bindings live = reaching(variable, &use);
  const auto is_inside = [&](const Node* binding) { return is_in_selecting_loop(*binding, frame); };
  // A counter or a flag that one turn leaves for the next.
  if (std::ranges::any_of(live, is_inside) && !std::ranges::all_of(variable.bindings, is_inside) &&
      std::ranges::any_of(live, [&](const Node* binding) {
        const Node& binder = *binder_of(*binding);
        return is_inside(binding) && (binder.is(kAugmented) || binding->line >= use.line);
      })) {
    return true;
  }
  for (const Node* binding : live) {
    if (flows_into_binding(*binding, use, frame)) return true;
    if (live.size() > 1 && flows_into_tests(*binding->module, binding->line, frame)) return true;
    const Node& binder = *binder_of(*binding);
    if (!binder.is(kAssign) || !evaluator_.evaluate(binder.last(), frame).is_container()) continue;
    // A list that the loop fills as it goes.
    for (const Node* other : use.module->mentions(use.text).nodes) {
      if (is_inside(other) && (other->is_child(kAttribute, 0) || other->is_child(kSubscript, 0))) {
        return true;
      }
    }
  }
  return false;
}

bool Dependence::flows_into_parameter(const Node& parameter, const Node& use,
                                      const FramePtr& frame) {
  if (frame->function != parameter.parent) return false;
  const std::optional<Argument> argument = evaluator_.argument_for(parameter, *frame);
  if (!argument) return false;
  const Value value = evaluator_.evaluate(*argument);
  const bool makes_message =
      llvm::is_contained(message_.parameters, Question{&parameter, frame->id});
  // A time-out that goes into a request does not pick the replies that can come.
  const bool counts = must_hit_ && !is_behind_call_;
  if (value.is_data()) return makes_message || counts;
  if (argument->node == nullptr || argument->value) return false;
  const Node& given = *argument->node;
  const bool is_tested_bare = tested_ != nullptr && is_bare_in(use, *tested_);
  if (value.is(Type::kUnknown)) {
    const llvm::SaveAndRestore behind(is_behind_call_, is_behind_call_ || !given.is(kName));
    const llvm::SaveAndRestore<const Node*> tested(
        tested_, is_tested_bare && given.is(kName) ? &given : nullptr);
    if (flows_into(given, argument->frame)) return true;
  }

  // `if error is None` goes the same way whenever one caller calls, unless that passes a test.
  const bool is_a_test = given.is(kComparison) || given.is(kBoolean) || given.is(kUnary);
  if (!counts || !is_tested_bare || is_a_test) return false;
  const Variable* handed_on = given.is(kName) ? evaluator_.variable_of(given) : nullptr;
  const FramePtr& caller = argument->frame;
  // What a wrapper only hands on was judged above, at its own caller.
  return handed_on == nullptr || !caller || caller->function == nullptr ||
         handed_on->bindings.size() != 1 || !handed_on->bindings.front()->is(kParameter);
}

bool Dependence::flows_into_binding(const Node& binding, const Node& use, const FramePtr& frame) {
  const Node& binder = *binder_of(binding);
  const auto flows_through = [&](const Node& source) {
    const llvm::SaveAndRestore behind(
        is_behind_call_,
        is_behind_call_ || source.any([](const Node& node) { return node.is(kCall); }));
    return flows_into(source, frame);
  };
  switch (binder.kind) {
    case kParameter:
      return flows_into_parameter(binder, use, frame);
    case kFor:
    case kForClause: {
      const llvm::SaveAndRestore behind(is_behind_call_, true);
      // A table of checks may hold each one's outcome beside its message.
      if (selects_by(binder, frame)) return !evaluator_.evaluate(use, frame).is(Type::kUnknown);
      return flows_into(binder.last(), frame);
    }
    case kAssign:
    case kAugmented:
    case kWalrus:
      return flows_through(binder.last());
    case kAs:
      return flows_through(binder[0]);
    case kCapture:
      return flows_into_tests(*binding.module, binding.line, frame);
    default:
      return false;
  }
}

bool Dependence::flows_into_tests(Module& module, int line, const FramePtr& frame) {
  const std::span<const Line> lines = module.lines();
  for (line = lines[line].parent; line != kNoLine && !lines[line].opens_scope();
       line = lines[line].parent) {
    std::vector<int> clauses = earlier_clauses(module, line);
    clauses.push_back(line);
    for (const int clause : clauses) {
      const LineKind kind = lines[clause].kind;
      const bool tests = kind == LineKind::kIf || kind == LineKind::kElif ||
                         kind == LineKind::kMatch || kind == LineKind::kCase;
      if (tests && flows_into(module.subject(clause), frame)) return true;
    }
  }
  return false;
}

}  // namespace assertcat::python

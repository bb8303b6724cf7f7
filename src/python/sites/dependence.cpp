#include "python/sites/dependence.h"

#include <algorithm>

namespace assertcat::python {

using enum NodeKind;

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
  return flows_into(expression, frame);
}

bool Dependence::is_under_selective_test(Module& module, int line, const FramePtr& frame) {
  seen_.clear();
  return flows_into_tests(module, line, frame);
}

bool Dependence::selects_by(const Node& loop, const FramePtr& frame) const {
  return llvm::is_contained(loops_, Question{&loop, id_of(frame)});
}

bool Dependence::is_in_selecting_loop(const Node& node, const FramePtr& frame) const {
  return std::ranges::any_of(loops_, [&](const Question& question) {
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
      if (std::ranges::any_of(tests_, is_its_test)) return true;
    }
    const Variable* variable = node.is(kName) ? evaluator_.variable_of(node) : nullptr;
    if (variable == nullptr) return false;
    const FramePtr home = Evaluator::frame_for(variable->scope, frame);
    if (node.is_child(kAttribute, 0) && home && home->function != nullptr &&
        !node.parent->is_child(kCall, 0) && evaluator_.evaluate(node, frame).call != nullptr &&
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
    if (flows_into_binding(*binding, frame)) return true;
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

bool Dependence::flows_into_binding(const Node& binding, const FramePtr& frame) {
  const Node& binder = *binder_of(binding);
  switch (binder.kind) {
    case kParameter: {
      if (frame->function != binder.parent) return false;
      const std::optional<Argument> argument = evaluator_.argument_for(binder, *frame);
      if (!argument) return false;
      const Value value = evaluator_.evaluate(*argument);
      if (value.is_data()) return true;
      return argument->node != nullptr && !argument->value && value.is(Type::kUnknown) &&
             flows_into(*argument->node, argument->frame);
    }
    case kFor:
    case kForClause:
      return selects_by(binder, frame) || flows_into(binder.last(), frame);
    case kAssign:
    case kAugmented:
    case kWalrus:
      return flows_into(binder.last(), frame);
    case kAs:
      return flows_into(binder[0], frame);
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

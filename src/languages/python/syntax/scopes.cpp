#include "languages/python/syntax/scopes.h"

#include <algorithm>

namespace assertcat::python {
namespace {

using enum NodeKind;

Scope scope_around_line(Module& module, int line) {
  const std::span<const Line> lines = module.lines();
  do {
    line = lines[line].parent;
  } while (line != kNoLine && !lines[line].opens_scope());
  return {&module, line};
}

}  // namespace

bool Scope::is_class() const {
  return node == nullptr && !is_module() && module->lines()[line].kind == LineKind::kClass;
}

bool Scope::is_function() const {
  return node != nullptr ? node->is(kLambda) : !is_module() && !is_class();
}

Scope Scope::outer() const {
  return node != nullptr ? scope_of(*node) : scope_around_line(*module, line);
}

bool Scope::encloses(Scope inner) const {
  while (inner != *this && !inner.is_module()) inner = inner.outer();
  return inner == *this;
}

Scope Scope::function() const { return is_module() || is_function() ? *this : outer().function(); }

const Node& Scope::definition() const { return node != nullptr ? *node : module->subject(line); }

Scope scope_of(const Node& node) {
  if (node.is(kParameter)) return body_of(*node.parent);
  const bool leaves_comprehensions = node.is_child(kWalrus, 0);
  const Node* below = nullptr;
  for (const Node* child = &node; child->parent != nullptr; below = child, child = child->parent) {
    const Node& parent = *child->parent;
    const bool is_first_iterable =
        child->is_child(kComprehension, 1) && below != nullptr && below != child->children.front();
    if ((parent.is(kLambda) && !child->is(kParameter)) ||
        (parent.is(kComprehension) && !is_first_iterable && !leaves_comprehensions)) {
      return {node.module, node.line, &parent};
    }
  }
  return scope_around_line(*node.module, node.line);
}

Scope body_of(const Node& definition) {
  return {definition.module, definition.line, definition.is(kLambda) ? &definition : nullptr};
}

const Node* binder_of(const Node& node) {
  if (node.is(kDef) || node.is(kClass) || node.is(kParameter) || node.is(kCapture) ||
      node.is(kImport)) {
    return &node;
  }
  const Node* target = &node;
  while (target->parent != nullptr && (target->parent->is(kTuple) || target->parent->is(kList) ||
                                       target->parent->is(kStarred))) {
    target = target->parent;
  }
  const bool is_target = target->is_child(kAssign, 0) || target->is_child(kAugmented, 0) ||
                         target->is_child(kFor, 0) || target->is_child(kForClause, 0) ||
                         target->is_child(kWalrus, 0) || target->is_child(kAs, 1) ||
                         target->is_child(kDelete, 0);
  return is_target ? target->parent : nullptr;
}

Nodes decorators_of(const Node& definition) {
  Nodes decorators;
  Module& module = *definition.module;
  for (int line = definition.line - 1;
       !definition.is(kLambda) && line >= 0 && module.lines()[line].kind == LineKind::kDecorator;
       --line) {
    decorators.push_back(&module.subject(line));
  }
  return decorators;
}

bool has_decorator(const Node& definition, std::string_view name) {
  return std::ranges::any_of(decorators_of(definition), [&](const Node* decorator) {
    return (decorator->is(kCall) ? (*decorator)[0] : *decorator).text == name;
  });
}

const Node* class_of_method(const Node& function) {
  const Scope scope = scope_of(function);
  const bool is_method = function.is(kDef) && scope.is_class() && scope.definition().is(kClass);
  return is_method ? &scope.definition() : nullptr;
}

Variables::Variables(Module& module, std::string_view name, Nodes stars) {
  Nodes bindings = std::move(stars);
  Nodes reads;
  const Mentions& mentions = module.mentions(name);
  for (const Node* node : mentions.nodes) {
    if (node->is(kAttribute) || node->text != name) continue;
    if (node->parent->is(kGlobal) || node->parent->is(kNonlocal)) {
      if (!scope_of(*node).is_module()) declarations_[scope_of(*node)] = node->parent->kind;
      continue;
    }
    const Node* binder = binder_of(*node);
    if (binder != nullptr) bindings.push_back(node);
    if (binder == nullptr || binder->is(kAugmented)) reads.push_back(node);
  }
  std::ranges::sort(bindings, {}, &Node::begin);
  const auto declare = [&](Scope scope) -> Variable& {
    return variables_.try_emplace(scope, Variable{scope, name, mentions.unparsed}).first->second;
  };
  for (const Node* binding : bindings) {
    if (const Scope scope = scope_of(*binding); !declarations_.contains(scope)) declare(scope);
  }
  for (const Node* binding : bindings) {
    const Node& binder = *binder_of(*binding);
    if (binder.is(kDelete) && scope_of(*binding).is_class())
      declare(scope_of(*binding)).is_deleted = true;
    if (binder.is(kDelete) || (binder.is(kAssign) && binder.assigned() == nullptr)) continue;
    const Scope scope = scope_of(*binding);
    const Variable* seen = seen_from(scope);
    Variable& variable = declare(seen != nullptr ? seen->scope : Scope{&module});
    (variable.scope == scope ? variable.bindings : variable.nested_bindings).push_back(binding);
    variable.has_walrus = variable.has_walrus || binder.is(kWalrus);
  }
  for (const Node* read : reads) {
    const Scope scope = scope_of(*read);
    const Variable* seen = seen_from(scope);
    // A class's body reads the global until it has bound the name itself.
    const bool may_be_global = seen != nullptr && seen->scope.is_class();
    for (const Variable* each : {seen, may_be_global ? in({&module}) : nullptr}) {
      if (each == nullptr) continue;
      Variable& variable = declare(each->scope);
      const bool runs_with_it = scope.function() == variable.scope.function();
      (runs_with_it ? variable.reads : variable.deferred_reads).push_back(read);
    }
  }
}

const Variable* Variables::in(Scope scope) const {
  const auto found = variables_.find(scope);
  return found != variables_.end() ? &found->second : nullptr;
}

const Variable* Variables::seen_from(Scope scope) const {
  for (const Scope start = scope; !scope.is_module(); scope = scope.outer()) {
    if (scope != start && scope.is_class()) continue;
    const auto declared = declarations_.find(scope);
    if (declared != declarations_.end() && declared->second == kGlobal) break;
    if (const Variable* variable = in(scope)) return variable;
  }
  return in({scope.module});
}

}  // namespace assertcat::python

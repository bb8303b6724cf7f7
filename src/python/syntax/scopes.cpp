#include "python/syntax/scopes.h"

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

// True if control cannot come to `line` without passing the binding.
bool always_precedes(const Node& binding, int line) {
  const Node* binder = binder_of(binding);
  if (binder->is(kParameter)) return true;
  if (binder->is(kWalrus) || binder->is(kForClause) || binding.line >= line) return false;
  const Module& module = *binding.module;
  const Line& own = module.lines()[binding.line];
  const bool binds_for_its_block = own.is_header() && !own.opens_scope();
  return module.encloses(binds_for_its_block ? binding.line : own.parent, line);
}

bool precedes(const Node& binding, int line) {
  const Node* binder = binder_of(binding);
  return binding.line < line ||
         (binding.line == line && !binder->is(kAssign) && !binder->is(kAugmented) &&
          !binder->is(kFor) && !binder->is(kDef) && !binder->is(kClass));
}

// True if a loop brings control from a later binding back to `line` without passing `latest`.
bool loops_back(const Node& binding, int line, const Node* latest) {
  const Module& module = *binding.module;
  for (int loop = line; loop != kNoLine; loop = module.lines()[loop].parent) {
    if (latest != nullptr && module.encloses(loop, latest->line)) break;
    if (module.lines()[loop].is_loop() && module.encloses(loop, binding.line)) return true;
  }
  return false;
}

// True if a statement of the scope itself, between the two lines, calls something.
bool calls_between(Module& module, int first, int last, Scope scope) {
  for (int line = first + 1; line < last; ++line) {
    if (module.lines()[line].opens_scope() || scope_around_line(module, line) != scope) continue;
    if (module.statement(line).any([](const Node& node) { return node.is(kCall); })) return true;
  }
  return false;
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

std::vector<const Node*> decorators_of(const Node& definition) {
  std::vector<const Node*> decorators;
  Module& module = *definition.module;
  for (int line = definition.line - 1;
       !definition.is(kLambda) && line >= 0 && module.lines()[line].kind == LineKind::kDecorator;
       --line) {
    decorators.push_back(&module.subject(line));
  }
  return decorators;
}

bool has_decorator(const Node& definition, std::string_view name) {
  return std::ranges::any_of(decorators_of(definition),
                             [&](const Node* decorator) { return decorator->text == name; });
}

Variables::Variables(Module& module, std::string_view name) {
  std::vector<const Node*> bindings;
  for (const Node* node : module.mentions(name).nodes) {
    if (node->is(kAttribute) || node->text != name) continue;
    if (node->parent->is(kGlobal) || node->parent->is(kNonlocal)) {
      if (!scope_of(*node).is_module()) declarations_[scope_of(*node)] = node->parent->kind;
    } else if (binder_of(*node) != nullptr) {
      bindings.push_back(node);
    }
  }
  for (const Node* binding : bindings) {
    const Scope scope = scope_of(*binding);
    if (!declarations_.contains(scope)) variables_[scope].scope = scope;
  }
  for (const Node* binding : bindings) {
    if (binding->is_child(kAssign, 0) && binding->parent->assigned() == nullptr) continue;
    const Variable* variable = seen_from(scope_of(*binding));
    const Scope scope = variable != nullptr ? variable->scope : Scope{&module};
    variables_[scope].scope = scope;
    variables_[scope].bindings.push_back(binding);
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

Bindings reaching(const Variable& variable, const Node* use) {
  const Scope scope = variable.scope;
  if (scope.node != nullptr) return variable.bindings;
  Module& module = *scope.module;
  const bool runs_now = use != nullptr && scope_of(*use).function() == scope.function();
  const auto is_own = [&](const Node* binding) { return scope_of(*binding) == scope; };
  const auto is_final = [&](const Node* binding) {
    const Line& line = module.lines()[binding->line];
    const Node* binder = binder_of(*binding);
    // What is deleted at the end was still there for the functions that ran before.
    return binder->is(kParameter) ||
           (line.parent == scope.line && !binder->is(kWalrus) && !binder->is(kDelete) &&
            (!line.is_header() || line.opens_scope()));
  };

  const Node* latest = nullptr;
  for (const Node* binding : variable.bindings) {
    if (!is_own(binding)) continue;
    if (runs_now ? always_precedes(*binding, use->line) : is_final(binding)) {
      const bool may_run_before = !runs_now && use != nullptr && latest != nullptr &&
                                  calls_between(module, use->line, binding->line, scope);
      if (!may_run_before) latest = binding;
    }
  }
  Bindings live;
  for (const Node* binding : variable.bindings) {
    const bool is_replaced = latest != nullptr && binding->begin < latest->begin;
    const bool is_too_late =
        runs_now && !precedes(*binding, use->line) && !loops_back(*binding, use->line, latest);
    if (!is_own(binding) || !(is_replaced || is_too_late)) live.push_back(binding);
  }
  return live;
}

}  // namespace assertcat::python

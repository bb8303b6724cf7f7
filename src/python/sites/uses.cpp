#include "python/sites/uses.h"

#include <algorithm>

namespace assertcat::python {

using enum NodeKind;

void UseFinder::search(Scope scope, std::string_view name) {
  if (!searched_.emplace(scope, name).second) return;
  const bool is_member = scope.is_class();
  for (const Node* reference :
       evaluator_.references(scope, name, is_member ? Reach::kAcquaintances : Reach::kImporters)) {
    pending_.emplace_back(reference, is_member ? Receiver::kMayBeUnknown : Receiver::kMustBeKnown);
  }
}

void UseFinder::search_for(const Node& function) {
  if (function.is(kLambda)) {
    follow(function);
    return;
  }
  const Scope scope = scope_of(function);
  if (function.text != "__init__" || !scope.is_class() || !scope.definition().is(kClass)) {
    const Variable* variable = evaluator_.variable_of(function);
    search(variable != nullptr ? variable->scope : scope, function.text);
    return;
  }
  std::vector<const Node*> classes = evaluator_.subclasses_of(scope.definition());
  classes.push_back(&scope.definition());
  for (const Node* each : classes) {
    search(scope_of(*each), each->text);
    for (const char* name : {"__init__", "cls"}) {
      for (const Node* node : each->module->mentions(name).nodes) {
        if (node->is_child(kCall, 0)) look_at(*node);
      }
    }
  }
}

Uses UseFinder::finish() {
  for (size_t next = 0; next < pending_.size(); ++next) {
    const auto [reference, receiver] = pending_[next];
    if (seen_.emplace(reference, receiver).second) examine(*reference, receiver);
  }
  return std::move(uses_);
}

void UseFinder::examine(const Node& reference, Receiver receiver) {
  if (reference.is(kUnparsed)) {
    uses_.escapes.push_back(&reference);
    return;
  }
  if (reference.is(kImport) ? reference.style != Style::kAliased
                            : binder_of(reference) != nullptr) {
    return;
  }
  const std::vector<Value>& values = evaluator_.possible_values(reference);
  const auto is_target = [&](const Value& value) {
    return value.is(Type::kClass) || value.is(Type::kPartial)
               ? is_target_(evaluator_.target_of(value))
               : is_target_(value);
  };
  if (std::ranges::any_of(values, is_target)) {
    if (reference.is(kImport)) {
      follow_assignment(reference, reference);
    } else {
      follow(reference);
    }
    return;
  }
  const auto is_unknown = [](const Value& value) { return value.is(Type::kUnknown); };
  if (receiver == Receiver::kMayBeUnknown && reference.is(kAttribute) &&
      reference.is_child(kCall, 0) &&
      std::ranges::any_of(evaluator_.possible_values(reference[0]), is_unknown)) {
    uses_.possible_calls.push_back(reference.parent);
  }
}

void UseFinder::follow(const Node& value) {
  const Node& parent = *value.parent;
  const LineKind line = value.module->lines()[value.line].kind;
  switch (parent.kind) {
    case kCall:
      follow_argument(value, parent);
      return;
    case kConditional:
    case kBoolean:
      if (!value.is_child(kConditional, 1)) follow(parent);
      return;
    case kAssign:
    case kWalrus:
      follow_assignment(value, parent[0]);
      follow(parent);
      return;
    case kTuple:
      if (const Node& assign = *parent.parent;
          assign.is(kAssign) && assign.parent->is(kStatement) && assign[0].is(kTuple) &&
          assign[0].children.size() == parent.children.size() &&
          parent.find_child(kStarred) == nullptr) {
        follow_assignment(
            value, assign[0][std::ranges::find(parent.children, &value) - parent.children.begin()]);
        return;
      }
      break;
    case kStatement:
      if (line != LineKind::kDecorator) return;
      break;
    case kAttribute:
    case kComparison:
    case kUnary:
    case kAssert:
    case kField:
    case kClass:
      return;
    default:
      break;
  }
  for (const Node* outer = &parent; outer != nullptr; outer = outer->parent) {
    if (outer->is(kAnnotation) || outer->is(kClass)) return;
  }
  if (line != LineKind::kExcept) uses_.escapes.push_back(&value);
}

void UseFinder::follow_argument(const Node& value, const Node& call) {
  const std::string_view callee = call[0].text;
  if (&value == &call[0]) {
    if (called_.insert(&call).second) uses_.calls.push_back(&call);
  } else if (&value == &call[1] && (callee == "partial" || callee == "staticmethod")) {
    look_at(call);
    const bool is_followed = std::ranges::any_of(
        evaluator_.possible_values(call),
        [&](const Value& each) { return is_target_(evaluator_.target_of(each)); });
    if (!is_followed) uses_.escapes.push_back(&value);
  } else if (!llvm::is_contained(
                 {"callable", "hasattr", "isinstance", "issubclass", "wraps", "print", "super"},
                 callee)) {
    uses_.escapes.push_back(&value);
  }
}

void UseFinder::follow_assignment(const Node& value, const Node& target) {
  if (target.is(kName) || target.is(kImport)) {
    const Variable* variable = evaluator_.variable_of(target);
    search(variable != nullptr ? variable->scope : Scope{target.module}, target.text);
    return;
  }
  bool is_followed = target.is(kAttribute);
  for (const Value& owner :
       is_followed ? evaluator_.possible_values(target[0]) : std::vector<Value>()) {
    if (owner.is(Type::kInstance) || owner.is(Type::kClass)) {
      search(body_of(*owner.node), target.text);
    } else {
      is_followed = false;
    }
  }
  if (!is_followed) uses_.escapes.push_back(&value);
}

}  // namespace assertcat::python

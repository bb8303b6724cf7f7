#include "python/sites/uses.h"

#include <algorithm>

namespace assertcat::python {

using enum NodeKind;

void UseFinder::search(Scope scope, std::string_view name) {
  if (!searched_.emplace(scope, name).second) return;
  const bool may_be_anywhere = scope.is_class() && !follows_objects_ &&
                               scope.definition().is(kClass) &&
                               are_objects_handed_around(scope.definition());
  for (const Node* reference : evaluator_.references(scope, name)) look_at(*reference);
  if (scope.is_module() || scope.is_class()) search_getattr(*scope.module, name);
  if (!may_be_anywhere) return;
  for (const Node* reference : evaluator_.references(scope, name, Reach::kProject)) {
    look_at(*reference, Receiver::kMayBeUnknown);
  }
}

void UseFinder::search_getattr(Module& home, std::string_view name) {
  const auto is_the_name = [&](const Node& node) { return node.is(kText) && node.text == name; };
  for (Module* module :
       evaluator_.program().modules_mentioning("getattr", home, Reach::kImporters)) {
    for (const Node* node : module->mentions("getattr").nodes) {
      const Node& call = *node->parent;
      if (node->is_child(kCall, 0) && call.children.size() > 2 && call[2].any(is_the_name))
        look_at(call);
    }
  }
}

void UseFinder::search_for(const Node& function) {
  if (function.is(kLambda)) {
    follow(function);
    return;
  }
  const Scope scope = scope_of(function);
  const bool is_method = scope.is_class() && scope.definition().is(kClass);
  follows_objects_ = is_method && function.text == "__call__";
  if (is_method && (follows_objects_ || function.text == "__init__")) {
    search_for_classes(scope.definition());
  }
  const Variable* variable = evaluator_.variable_of(function);
  if (function.text != "__init__")
    search(variable != nullptr ? variable->scope : scope, function.text);
}

// Under every name by which the class, or one derived from it, may be called.
void UseFinder::search_for_classes(const Node& definition) {
  std::vector<const Node*> classes = evaluator_.subclasses_of(definition);
  classes.push_back(&definition);
  for (const Node* each : classes) {
    search(scope_of(*each), each->text);
    for (const std::string_view name : {"__init__", "__class__", "cls", "type", "self"}) {
      for (const Node* node : each->module->mentions(name).nodes) {
        if (!each->module->encloses(each->line, node->line) || binder_of(*node) != nullptr)
          continue;
        if (name == "self" ? follows_objects_ && !node->parent->is(kAttribute)
                           : node->is_child(kCall, 0)) {
          look_at(name == "type" ? *node->parent : *node);
        }
      }
    }
  }
}

// If none is, then an object of unknown class is none of these.
bool UseFinder::are_objects_handed_around(const Node& definition) {
  UseFinder objects(evaluator_, [&](const Value& value) {
    return value.is(Type::kInstance) &&
           llvm::is_contained(evaluator_.lineage(*value.node), &definition);
  });
  objects.follows_objects_ = true;
  objects.search_for_classes(definition);
  // Objects that we never see made are made where we cannot look.
  return !objects.finish().escapes.empty() || !objects.saw_object_made_;
}

bool UseFinder::is_target(const Value& value) {
  const bool stands_for_another = value.is(Type::kClass) || value.is(Type::kPartial) ||
                                  (follows_objects_ && value.is(Type::kInstance));
  return is_target_(value) || (stands_for_another && is_target_(evaluator_.target_of(value)));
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
  if (std::ranges::any_of(values, [&](const Value& value) { return is_target(value); })) {
    if (reference.is(kImport)) {
      follow_assignment(reference, reference);
    } else {
      follow(reference);
    }
    return;
  }
  const auto is_class = [](const Value& value) { return value.is(Type::kClass); };
  if (follows_objects_ && std::ranges::any_of(values, is_class)) {
    if (reference.is_child(kCall, 0)) {
      saw_object_made_ = true;
      look_at(*reference.parent);
    } else if (reference.is(kImport)) {
      follow_assignment(reference, reference);
    } else {
      follow(reference);
    }
  }
  const auto is_unknown = [](const Value& value) { return value.is(Type::kUnknown); };
  if (receiver == Receiver::kMayBeUnknown && reference.is(kAttribute) &&
      (reference.parent->is(kCall) || reference.parent->is(kKeyword) ||
       reference.parent->is(kAssign)) &&
      std::ranges::any_of(evaluator_.possible_values(reference[0]), is_unknown)) {
    uses_.possible.push_back(&reference);
  }
}

// What a function returns is then the value of each of its calls.
void UseFinder::follow_result(const Node& value) {
  const Node& function = scope_of(value).function().definition();
  if (!returning_.insert(&function).second) return;
  UseFinder callers(evaluator_, [&](const Value& each) {
    return each.is(Type::kFunction) && each.node == &function;
  });
  callers.returning_ = returning_;
  callers.search_for(function);
  const Uses uses = callers.finish();
  if (uses.calls.empty() || !uses.escapes.empty() || !uses.possible.empty())
    uses_.escapes.push_back(&value);
  for (const Node* call : uses.calls) follow_if_target(*call, value);
}

void UseFinder::follow_if_target(const Node& call, const Node& escape) {
  if (std::ranges::any_of(evaluator_.possible_values(call),
                          [&](const Value& each) { return is_target(each); })) {
    look_at(call);
  } else {
    uses_.escapes.push_back(&escape);
  }
}

void UseFinder::follow(const Node& value) {
  const Node& parent = *value.parent;
  const LineKind line = value.module->lines()[value.line].kind;
  // `unknown or target` may be the target, but no evaluation will show it.
  const auto is_the_target = [&](const Value& each) { return is_target(each); };
  if (value.is(kBoolean) &&
      (parent.is(kAssign) || parent.is(kWalrus) || value.is_child(kCall, 0)) &&
      std::ranges::none_of(evaluator_.possible_values(value), is_the_target)) {
    uses_.escapes.push_back(&value);
    return;
  }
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
    case kAs:
      if (line != LineKind::kWith || !follows_objects_) break;
      follow_assignment(value, parent[1]);
      return;
    case kReturn:
      if (scope_of(value).function().is_module() ||
          !scope_of(value).function().definition().is(kDef))
        break;
      if (!follows_objects_) {
        follow_result(value);
        return;
      }
      // `with` gives the object itself to a name that we follow.
      if (scope_of(value).function().definition().text == "__enter__") return;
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
    // An annotation says that objects of the class arrive here from somewhere.
    if ((outer->is(kAnnotation) && !follows_objects_) || outer->is(kClass)) return;
  }
  if (line != LineKind::kExcept) uses_.escapes.push_back(&value);
}

void UseFinder::follow_argument(const Node& value, const Node& call) {
  const std::string_view callee = call[0].text;
  if (&value == &call[0]) {
    if (called_.insert(&call).second) uses_.calls.push_back(&call);
  } else if (&value == &call[1] && (callee == "partial" || callee == "staticmethod")) {
    follow_if_target(call, value);
  } else if (!(callee == "getattr" && call.find_child(kString) != nullptr) &&
             !llvm::is_contained({"callable", "hasattr", "isinstance", "issubclass", "wraps",
                                  "print", "super", "type"},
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

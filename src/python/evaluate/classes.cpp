#include <algorithm>

#include "python/bounds.h"
#include "python/evaluate/evaluator.h"
#include "python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool is_of_our_class(const Value& value) {
  return value.is(Type::kInstance) || value.is(Type::kClass);
}

}  // namespace

const std::vector<const Node*>& Evaluator::lineage(const Node& definition) {
  const auto [entry, is_new] = lineages_.try_emplace(&definition, 1, &definition);
  std::vector<const Node*>& known = entry->second;
  if (!is_new) return known;
  std::vector<const Node*> classes = {&definition};
  for (const Node* base : definition.children) {
    for (const Value& value : possible_values(*base)) {
      if (!value.is(Type::kClass)) continue;
      // A shared base comes after all that derive from it.
      for (const Node* ancestor : lineage(*value.node)) {
        if (ancestor == &definition) continue;
        std::erase(classes, ancestor);
        classes.push_back(ancestor);
      }
    }
  }
  return known = std::move(classes);
}

std::vector<std::string> Evaluator::external_bases(const Node& definition) {
  std::vector<std::string> names;
  for (const Node* each : lineage(definition)) {
    for (const Node* base : each->children) {
      if (base->is(kKeyword)) continue;
      for (const Value& value : possible_values(base->is(kSubscript) ? (*base)[0] : *base)) {
        if (!value.is(Type::kClass)) names.push_back(value.is(Type::kExternal) ? value.text : "");
      }
    }
  }
  return names;
}

Value Evaluator::attribute(const Value& object, std::string_view name, const Node& at) {
  switch (object.type) {
    case Type::kUnknown: {
      Value result = object.is_runtime ? unknown(&at) : object;
      result.is_an_assertion = false;
      result.needs = object.needs;
      return result;
    }
    case Type::kModule:
      return module_attribute(object, name, at);
    case Type::kExternal:
      return {.type = Type::kExternal, .text = object.text + '.' + std::string(name)};
    case Type::kClass:
      if (name == "__name__" && !object.may_be_subclass)
        return make_string(std::string(object.node->text));
      return member(object, name, at);
    case Type::kInstance:
      if (name != "__class__") return member(object, name, at);
      return {.type = Type::kClass,
              .may_be_subclass = object.may_be_subclass,
              .node = object.node,
              .needs = object.needs};
    case Type::kSuper:
      return member(object, name, at);
    case Type::kEnumMember:
      if (name == "value") return object.items()[0];
      if (name == "name") return make_string(object.text);
      if (!owners_of(object, name).empty()) return member(object, name, at);
      [[fallthrough]];
    default:
      if (!object.is_data()) return unknown(&at);
      return Value{.type = Type::kMethod, .text = std::string(name)}.with_items({object});
  }
}

// The classes whose body may give the attribute: the first in its lineage, and overriding ones.
std::vector<const Node*> Evaluator::owners_of(const Value& object, std::string_view name) {
  const bool is_super = object.is(Type::kSuper);
  const Value& self = is_super && is_of_our_class(object.items()[0]) ? object.items()[0] : object;
  llvm::ArrayRef<const Node*> classes = lineage(*self.node);
  if (is_super) {
    classes = classes.drop_until([&](const Node* each) { return each == object.node; });
    if (!classes.empty()) classes = classes.drop_front();
  }
  const auto defines = [&](const Node* each) {
    const Variable* variable = variables(*each->module, name).in(body_of(*each));
    return variable != nullptr && !variable->bindings.empty();
  };
  std::vector<const Node*> owners;
  if (const auto* first = std::ranges::find_if(classes, defines); first != classes.end()) {
    owners.push_back(*first);
  }
  if (!object.may_be_subclass) return owners;

  // A subclass may also get the attribute from another of its bases.
  for (const Node* subclass : subclasses_of(*object.node)) {
    const auto& ancestors = lineage(*subclass);
    const auto first = std::ranges::find_if(ancestors, defines);
    if (first != ancestors.end() && !llvm::is_contained(owners, *first)) owners.push_back(*first);
  }
  return owners;
}

const std::vector<const Node*>& Evaluator::subclasses_of(const Node& definition) {
  const auto [entry, is_new] = subclasses_.try_emplace(&definition);
  std::vector<const Node*>& known = entry->second;
  if (!is_new) return known;
  std::vector<const Node*> found;
  std::vector<std::pair<Scope, std::string_view>> names = {{scope_of(definition), definition.text}};
  for (size_t next = 0; next < names.size(); ++next) {
    const auto [scope, name] = names[next];
    for (const Node* use : references(scope, name)) {
      const Node* derived = use->is_child(kSubscript, 0) ? use->parent->parent : use->parent;
      const bool is_subclass = derived != nullptr && derived->is(kClass) &&
                               derived != &definition &&
                               llvm::is_contained(lineage(*derived), &definition);
      const Node& named = is_subclass ? *derived : *use;
      if (!is_subclass && use->style != Style::kAliased) continue;
      if (is_subclass && !llvm::is_contained(found, derived)) found.push_back(derived);
      if (const std::pair more(scope_of(named), named.text); !llvm::is_contained(names, more)) {
        names.push_back(more);
      }
    }
  }
  return known = std::move(found);
}

// Each assignment to an attribute of that name, with what it may be assigned on.
const std::vector<std::pair<const Node*, Value>>& Evaluator::stores_to(const Node& definition,
                                                                       std::string_view name) {
  const auto [entry, is_new] = stores_.try_emplace({&definition, keep(name)});
  if (!is_new) return entry->second;
  std::set<const Node*> seen;
  std::vector<std::pair<const Node*, Value>> stores;
  for (const Node* each : lineage(definition)) {
    for (const Node* store : program().attribute_stores(name, *each->module, Reach::kImporters)) {
      const Node& binder = *binder_of(*store);
      if (!seen.insert(store).second || (binder.is(kAssign) && binder.assigned() == nullptr))
        continue;
      for (const Value& object : possible_values((*store)[0])) {
        if (object.is(Type::kUnknown) || is_of_our_class(object))
          stores.emplace_back(store, object);
      }
    }
  }
  return entry->second = std::move(stores);
}

Value Evaluator::member(const Value& object, std::string_view name, const Node& at) {
  const std::vector<const Node*> owners = owners_of(object, name);
  std::vector<const Node*> stores;
  if (!object.is(Type::kSuper) && !name.starts_with("__init") && !is_enum(*object.node)) {
    for (const auto& [store, target] : stores_to(*object.node, name)) {
      const bool applies = target.is(Type::kUnknown)
                               ? object.is(Type::kInstance)
                               : ((object.is(Type::kInstance) || target.is(Type::kClass)) &&
                                  (llvm::is_contained(lineage(*object.node), target.node) ||
                                   (object.may_be_subclass &&
                                    llvm::is_contained(lineage(*target.node), object.node))));
      if (applies && !llvm::is_contained(stores, store)) stores.push_back(store);
    }
  }
  const size_t count = owners.size() + stores.size();
  const Node* annotation = object.is(Type::kInstance) ? annotation_of(*object.node, name) : nullptr;
  if (annotation != nullptr && stores.empty() && has_fields(*object.node)) {
    return annotated(annotation, field(object, name, owners, at));
  }
  if (count == 0) {
    // In an enum's method, `self.value` is that of the member which the caller names.
    return object.needs != nullptr && is_enum(*object.node) ? depends_on(object, at)
                                                            : annotated(annotation, unknown(&at));
  }
  const size_t index = count > 1 ? choose({object.node, 0, keep(name)}, count) : 0;
  Value value = index < owners.size() ? class_member(*owners[index], object, name, at)
                                      : stored_member(*stores[index - owners.size()], object);
  if (value.is_an_assertion || (!value.is_data() && !value.is(Type::kUnknown))) return value;
  if (count > 1 && object.needs != nullptr && value.is_data()) return depends_on(object, at);
  if (count > 1) return unknown(&at, "is assigned more than once");
  if (value.is(Type::kUnknown) && value.is_runtime && !stores.empty()) return unknown(&at);
  if (stores.empty() || !holds_mutable(value)) return value;
  return require_constant(std::move(value), body_of(*object.node), name, at);
}

Value Evaluator::class_member(const Node& owner, const Value& object, std::string_view name,
                              const Node& at) {
  const Value& self = object.is(Type::kSuper) ? object.items()[0] : object;
  Value value =
      read_variable(body_of(owner), name, nullptr, self.is(Type::kClass) ? self.frame : nullptr)
          .value_or(unknown(&at));
  if (value.is(Type::kFunction) && value.items().empty()) {
    const Node& function = *value.node;
    if (has_decorator(function, "classmethod")) {
      Value type = self;
      if (type.is(Type::kInstance)) type.type = Type::kClass;
      return value.with_items({type});
    }
    if (has_decorator(function, "staticmethod") || self.is(Type::kClass)) return value;
    value = value.with_items({self});
    const bool is_property =
        has_decorator(function, "property") || has_decorator(function, "cached_property");
    return is_property ? call_function(at, nullptr, value) : value;
  }
  if (is_enum(owner) && !name.starts_with('_')) return enum_member(owner, name, std::move(value));
  return value;
}

Value Evaluator::stored_member(const Node& store, const Value& object) {
  const Node& binder = *binder_of(store);
  const Scope method = scope_of(store);
  const std::vector<Value>& targets = possible_values(store[0]);
  if (!binder.is(kAssign) || targets.empty() || targets.front().is(Type::kUnknown))
    return unknown();

  // Goes from the call that made the object, through each `super().__init__()`, to this method.
  FramePtr frame;
  const Node* call = object.is(Type::kInstance) && !object.may_be_subclass ? object.call : nullptr;
  for (size_t depth = 0; call != nullptr && depth < kMaxWrapperDepth; ++depth) {
    const FramePtr caller = frame ? frame : object.frame;
    frame = std::make_shared<Frame>(Frame{
        .anchor = &store, .call = call, .caller = caller, .callee = evaluate((*call)[0], caller)});
    call = nullptr;
    if (!enter(*frame) || body_of(*frame->function) == method) break;
    for (const Node* next : frame->function->module->mentions("__init__").nodes) {
      if (next->is_child(kCall, 0) && scope_of(*next) == body_of(*frame->function))
        call = next->parent;
    }
  }
  const bool is_entered =
      frame && frame->function != nullptr && body_of(*frame->function) == method;
  const auto [progress, is_new] = in_progress_.emplace(&store, 0, "");
  if (!is_new) return unknown();
  Value value = annotated(binder.find_child(kAnnotation),
                          unpack(store, evaluate(binder.last(), is_entered ? frame : nullptr)));
  in_progress_.erase({&store, 0, ""});
  if (!is_entered && value.needs != nullptr) {
    // Only the callers of the method that reads the attribute can tell which object it is.
    value.needs = value.needs->text == "__init__" ? object.needs : nullptr;
    value.is_runtime = value.is_runtime || value.needs == nullptr;
  }
  return value;
}

}  // namespace assertcat::python

#include "languages/python/resolve/mutation.h"

#include <algorithm>

#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool may_be_set(const Flow* flow) {
  return !flow->computed_stores.empty() || !flow->escapes.empty();
}

}  // namespace

// An installed package knows nothing of the code that uses it.
bool Mutation::is_stored_on_unknown(std::string_view name, const Module& target) {
  const bool is_installed = project_.file_of(target).is_installed;
  return references_.reflection().stored.contains(name) ||
         std::ranges::any_of(references_.to_name(name).stores.of_unknown, [&](const Node* store) {
           return is_installed || !project_.file_of(*store->module).is_installed;
         });
}

bool Mutation::is_rebound_elsewhere(const Variable& variable) {
  Module& module = *variable.scope.module;
  if (references_.to_name(variable.name).stores.of_variable.contains(&variable) ||
      references_.namespace_uses(module).stored.contains(variable.name)) {
    return true;
  }
  if (!is_stored_on_unknown(variable.name, module)) return false;
  if (references_.reflection().stored.contains(variable.name)) return true;
  return references_.reflection().has_computed_import ||
         std::ranges::any_of(ModuleFinder::stems_of(project_.file_of(module)),
                             [&](auto stem) { return !flows_.of_module(stem).escapes.empty(); });
}

bool Mutation::may_be_reflected(Module& module) {
  if (references_.namespace_uses(module).computed_store != nullptr) return true;
  return references_.reflection().has_computed_store &&
         std::ranges::any_of(ModuleFinder::stems_of(project_.file_of(module)),
                             [&](auto stem) { return may_be_set(&flows_.of_module(stem)); });
}

bool Mutation::may_be_reflected(const Class& type) {
  const auto [entry, is_new] = reflected_.try_emplace({type.definition, type.may_be_subclass});
  if (!is_new || !references_.reflection().has_computed_store) return entry->second;
  std::vector<const Flow*> flows = flows_.of_objects(type);
  for (const Node* each : classes_.facts(*type.definition).order) {
    if (each->is(kClass)) flows.push_back(&flows_.of_class(*each));
  }
  return entry->second = std::ranges::any_of(flows, may_be_set);
}

const AttributeStores& Mutation::stores(const Class& type, std::string_view name) {
  const auto [entry, is_new] =
      stores_.try_emplace({type.definition, type.may_be_subclass, names_.intern(name)});
  AttributeStores& found = entry->second;
  if (!is_new || is_dunder(name)) return found;
  const auto& by_class = references_.to_name(name).stores.of_class;
  for (const Node* each : by_class.empty() ? Nodes() : classes_.family(type)) {
    for (const Node* store : by_class.lookup(each)) {
      const Value object = *classes_.evident_object((*store)[0]);
      const bool is_self = object.is<Instance>() && object.type()->parameter != nullptr;
      if (is_self) found.through_self.push_back(store);
      found.has_others = found.has_others || !is_self;
    }
  }
  found.has_others = found.has_others || is_stored_on_unknown(name, *type.definition->module);
  return found;
}

bool Mutation::may_change(const Node& binding, Subject container) {
  const auto [entry, is_new] = changed_.try_emplace({&binding, container});
  if (is_new) entry->second = !flows_.follow(container, {&binding}).escapes.empty();
  return entry->second;
}

bool Mutation::is_attribute_of_ours(std::string_view name) {
  const auto [entry, is_new] = attributes_of_ours_.try_emplace(name);
  if (!is_new) return entry->second;
  return entry->second = std::ranges::any_of(project_.mentions(name), [](const Node* node) {
           return !node->is(kUnparsed) && binder_of(*node) != nullptr &&
                  (node->is(kAttribute) || scope_of(*node).is_class());
         });
}

}  // namespace assertcat::python

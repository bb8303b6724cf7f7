#include "languages/python/resolve/mutation.h"

#include <algorithm>

#include "languages/python/syntax/words.h"

namespace assertcat::python {

using enum NodeKind;

std::vector<const Flow*> Mutation::flows_of(const Module& module) {
  std::vector<const Flow*> flows;
  for (const std::string_view stem : ModuleFinder::stems_of(project_.file_of(module)))
    flows.push_back(&flows_.of_module(stem));
  return flows;
}

std::vector<const Flow*> Mutation::flows_of(const Class& type) {
  std::vector<const Flow*> flows = flows_.of_objects(type);
  for (const Node* each : classes_.facts(*type.definition).order) {
    if (each->is(kClass)) flows.push_back(&flows_.of_class(*each));
  }
  return flows;
}

// An object that does not escape is unknown only where its flow leads.
bool Mutation::is_stored_on_unknown(std::string_view name, const Module& home,
                                    llvm::function_ref<std::vector<const Flow*>()> flows) {
  if (references_.reflection().stored.contains(name)) return true;
  const auto may_meet = [&](const Node* store) {
    return references_.may_meet(*store->module, home);
  };
  return std::ranges::any_of(references_.stores_of(name).of_unknown, may_meet) &&
         std::ranges::any_of(flows(), [&](const Flow* flow) {
           return !flow->escapes.empty() || flow->stored_attributes.contains(name);
         });
}

bool Mutation::is_rebound_elsewhere(const Variable& variable) {
  const auto [entry, is_new] = rebound_.try_emplace(&variable);
  if (!is_new) return entry->second;
  Module& module = *variable.scope.module;
  const AttributeUses& stores = references_.stores_of(variable.name);
  return entry->second =
             stores.of_variable.contains(&variable) ||
             references_.namespace_uses(module).stored.contains(variable.name) ||
             (!stores.of_unknown.empty() &&
              flows_.of_any_module().stored_attributes.contains(variable.name)) ||
             is_stored_on_unknown(variable.name, module, [&] { return flows_of(module); });
}

Mutation::Reflected Mutation::reflected(std::span<const Flow* const> flows) {
  Reflected found = Reflected::kNo;
  for (const Flow* flow : flows) {
    if (std::ranges::any_of(flow->reflections, [](const Node* node) { return may_store(*node); }))
      return Reflected::kEvidently;
    if (!flow->escapes.empty() && references_.reflection().has_computed_store)
      found = Reflected::kPossibly;
  }
  return found;
}

Mutation::Reflected Mutation::reflected(Module& module) {
  const auto [entry, is_new] = reflected_modules_.try_emplace(&module);
  if (!is_new) return entry->second;
  const bool by_itself = references_.namespace_uses(module).computed_store != nullptr;
  return entry->second =
             std::max(by_itself ? Reflected::kPossibly : Reflected::kNo,
                      references_.reflection().has_computed_store ? reflected(flows_of(module))
                                                                  : Reflected::kNo);
}

Mutation::Reflected Mutation::reflected(const Class& type) {
  const auto [entry, is_new] = reflected_.try_emplace({type.definition, type.may_be_subclass});
  if (is_new) entry->second = reflected(flows_of(type));
  return entry->second;
}

const AttributeStores& Mutation::stores(const Class& type, std::string_view name) {
  const auto [entry, is_new] =
      stores_.try_emplace({type.definition, type.may_be_subclass, names_.intern(name)});
  AttributeStores& found = entry->second;
  if (!is_new || is_dunder(name)) return found;
  const auto& by_class = references_.stores_of(name).of_class;
  for (const Node* each : by_class.empty() ? Nodes() : classes_.family(type)) {
    for (const Node* store : by_class.lookup(each)) {
      const Value object = *classes_.evident_object((*store)[0]);
      const bool is_self = object.is<Instance>() && object.type()->parameter != nullptr;
      if (is_self) found.through_self.push_back(store);
      found.has_others = found.has_others || !is_self;
    }
  }
  found.has_others = found.has_others || is_stored_on_unknown(name, *type.definition->module,
                                                              [&] { return flows_of(type); });
  return found;
}

bool Mutation::may_change(const Node& binding, Subject container) {
  const auto [entry, is_new] = changed_.try_emplace({&binding, container});
  if (!is_new) return entry->second;
  // `a = b = []` gives both names one list.
  const Node* first = binder_of(binding);
  while (first->is(kAssign) && first->parent->is(kAssign)) first = first->parent;
  Nodes targets = {&binding};
  for (const Node* each = first; each->is(kAssign) && (each != first || each->last().is(kAssign));
       each = &each->last())
    targets.push_back(&(*each)[0]);
  const Flow flow = flows_.follow(container, targets, Flows::Extent::kFirstEscape);
  const auto may_be_looked_up = [&](const Variable* variable) {
    Module& module = *variable->scope.module;
    if (!variable->scope.is_module() || &module != binding.module) return false;
    const NamespaceUses& own = references_.namespace_uses(module);
    return own.computed_read != nullptr || own.read.contains(variable->name) ||
           std::ranges::any_of(flows_of(module), [](const Flow* each) {
             return each->computed_reads.size() + each->reflections.size() + each->escapes.size() >
                    0;
           });
  };
  return entry->second =
             !flow.escapes.empty() || std::ranges::any_of(flow.variables, may_be_looked_up);
}

}  // namespace assertcat::python

#include "languages/python/resolve/references.h"

#include "languages/python/program/sdk_names.h"
#include "languages/python/syntax/line_filters.h"
#include "trees/path.h"

namespace assertcat::python {

using enum NodeKind;

const Reflection& References::reflection() {
  if (!reflection_) reflection_ = find_reflection(project_);
  return *reflection_;
}

const NamespaceUses& References::namespace_uses(Module& module) {
  const auto [entry, is_new] = namespace_uses_.try_emplace(&module);
  if (is_new) entry->second = find_namespace_uses(module);
  return entry->second;
}

Nodes References::computed_reads_of(const Node& definition) {
  if (!computed_reads_) {
    computed_reads_.emplace();
    for (const Node* read : reflection().computed_reads) {
      const auto object = receiver_of(*read) != nullptr && read->children.size() > 2
                              ? classes_.evident_object((*read)[1])
                              : std::nullopt;
      if (object && object->type() != nullptr)
        (*computed_reads_)[object->type()->definition].push_back(read);
    }
  }
  return computed_reads_->lookup(&definition);
}

bool References::may_meet(const Module& user, const Module& home) {
  const File& file = project_.file_of(user);
  const File& other = project_.file_of(home);
  if (file.is_installed && !other.is_installed) return false;
  if (parent_of(file.source.real_path) == parent_of(other.source.real_path) ||
      !project_.finder().file_at(parent_of(file.source.real_path)))
    return true;
  if (joined_.empty()) {
    for (Module* module : project_.modules_with("import")) {
      const File& importer = project_.file_of(*module);
      for (const Node* import : module->imports_with("import")) {
        for (const Value& each : imports_.modules_named(*module, (*import)[0].text)) {
          if (const Module* source = imports_.source_of(each))
            joined_.unionSets(&importer, &project_.file_of(*source));
        }
      }
    }
    for (const File* each : project_.files()) {
      const File* package = project_.finder().file_at(parent_of(each->source.real_path));
      joined_.unionSets(each, package != nullptr ? package : each);
    }
    for (const Node* load : reflection().computed_imports)
      loading_.insert(joined_.getLeaderValue(&project_.file_of(*load->module)));
  }
  return joined_.isEquivalent(&file, &other) ||
         loading_.contains(joined_.getOrInsertLeaderValue(&other));
}

void References::add_reexports(const Variable& variable, NameUses& uses) {
  for (llvm::SmallVector<const Variable*> pending = {&variable}; !pending.empty();) {
    const Variable* each = pending.pop_back_val();
    if (each->scope.module->star_imports().empty() || !traced_.insert(each).second) continue;
    for (const Node* binding : each->bindings) {
      if (binding->text != "*") continue;
      for (const Target& target : names_.targets_of_import(*binding, each->name)) {
        if (target.variable == nullptr) continue;
        uses.reexports[target.variable].push_back(each);
        pending.push_back(target.variable);
      }
    }
  }
}

// True if the receiver may be an object of ours. `uses`, if given, learns of star imports.
bool References::file_by_receiver(const Node& reference, std::string_view name,
                                  AttributeUses& table, NameUses* uses) {
  const Node* binder = binder_of(reference);
  if (binder != nullptr && binder->is(kAssign) && binder->assigned() == nullptr) return false;
  const Node* receiver = receiver_of(reference);
  bool is_of_object = false;
  for (const Value& each : receiver != nullptr ? names_.resolve(*receiver) : Candidates{Value()}) {
    is_of_object = is_of_object || (!each.is<ModuleObject>() && !each.is<External>());
    if (!each.is<ModuleObject>()) continue;
    if (const Variable* variable = names_.attribute_of_module(each, name).variable) {
      table.of_variable[variable].push_back(&reference);
      if (uses != nullptr) add_reexports(*variable, *uses);
    }
  }
  if (!is_of_object) return false;
  const std::optional<Value> object =
      receiver != nullptr ? classes_.evident_object(*receiver) : std::nullopt;
  if (object && object->type() == nullptr) return false;
  (object ? table.of_class[object->type()->definition] : table.of_unknown).push_back(&reference);
  return true;
}

void References::add_attribute(const Node& reference, std::string_view name, NameUses& uses) {
  if (binder_of(reference) != nullptr) {
    AttributeUses stores;
    file_by_receiver(reference, name, stores, &uses);
  } else if (file_by_receiver(reference, name, uses.reads, &uses)) {
    uses.object_reads.push_back(&reference);
  }
}

const AttributeUses& References::stores_of(std::string_view name) {
  const auto [entry, is_new] = stores_.try_emplace(name);
  AttributeUses& stores = entry->second;
  for (const Node* node : is_new ? project_.some_mentions(name, may_store_attribute) : Nodes()) {
    if (node->is(kAttribute) && binder_of(*node) != nullptr)
      file_by_receiver(*node, name, stores, nullptr);
  }
  return stores;
}

const NameUses& References::to_name(std::string_view name) {
  const auto [entry, is_new] = by_name_.try_emplace(name);
  NameUses& uses = entry->second;
  if (!is_new) return uses;
  for (const Node* node : project_.mentions(name)) {
    if (node->is(kUnparsed)) uses.unparsed.push_back(node);
    if (node->is(kAttribute)) add_attribute(*node, name, uses);
    if (node->is(kName) && !node->module->star_imports().empty()) {
      if (const Variable* global = names_.variable_in({node->module}, name))
        add_reexports(*global, uses);
    }
    if (!node->is(kImport) || node->children.size() != 2 || (*node)[1].text != name) continue;
    for (const Target& target : names_.targets_of_import(*node, name)) {
      if (target.variable == nullptr) continue;
      uses.reads.of_variable[target.variable].push_back(node);
      add_reexports(*target.variable, uses);
    }
  }
  for (const Node* call : reflection().reads.lookup(name)) add_attribute(*call, name, uses);
  for (File* file : project_.files_with(name)) {
    if (project_.module_of(*file).damage()) uses.damaged.push_back(file->module.get());
  }
  return uses;
}

void References::add_if_module(const Node& node) {
  for (const Value& value : names_.resolve(node)) {
    if (!value.is<ModuleObject>()) continue;
    const Module* source = imports_.source_of(value);
    (source != nullptr ? by_source_[source] : by_folder_[value.as<ModuleObject>()->stem])
        .push_back(&node);
  }
}

const Nodes& References::to_module(std::string_view stem) {
  if (module_names_.empty()) {
    for (const std::string_view loader : kLoadingNames) {
      for (const Node* node : project_.mentions(loader)) {
        if (node->is_callee() || node->is_child(kSubscript, 0)) add_if_module(*node->parent);
      }
    }
  }
  if (const std::string_view name = file_name_of(stem); module_names_.insert(name).second) {
    for (Module* module : project_.modules_with(name)) {
      for (const Node* import : module->imports_with(name)) {
        const std::string_view imported = import->last().text;
        if (import->text == name || imported.substr(imported.rfind('.') + 1) == name)
          add_if_module(*import);
      }
      for (const Node* node : module->mentions(name).nodes) {
        const bool may_be_star_imported = node->is(kName) && !module->star_imports().empty();
        if ((node->is(kAttribute) || may_be_star_imported) && binder_of(*node) == nullptr)
          add_if_module(*node);
      }
    }
  }
  const Module* source = imports_.source_of(ModuleObject{stem});
  return source != nullptr ? by_source_[source] : by_folder_[stem];
}

}  // namespace assertcat::python

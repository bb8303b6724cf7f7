#include "languages/python/sites/sdk_uses.h"

#include <algorithm>

#include "languages/python/program/sdk_names.h"
#include "languages/python/sites/sdk_call.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// A plain import needs no following, as each file that has the name is searched for it.
bool gives_value(const Node& node) {
  if (node.is(kImport)) return node.style == Style::kAliased;
  return (node.is(kName) || node.is(kAttribute)) && binder_of(node) == nullptr &&
         !node.parent->is(kGlobal) && !node.parent->is(kNonlocal);
}

class AssertionSearch {
 public:
  AssertionSearch(Resolver& resolver, Memory& memory) : resolver_(resolver), memory_(memory) {}

  void search(Module& module) {
    const File& file = resolver_.project.file_of(module);
    llvm::SmallVector<std::string_view> names;
    for_each_assertion_name(module.source().text, [&](std::string_view name) {
      if (!llvm::is_contained(names, name)) names.push_back(name);
    });
    const size_t found_before = starts_.size();
    for (const std::string_view name : names) search_for_name(module, name, file);
    if (!file.prefiltered.names_sdk) return;
    add_module_uses(resolver_.flows.follow(Subject::kModule, sdk_modules_in(module),
                                           Flows::Extent::kOwnImports));
    // A module that imports assertions only to publish them stands in for the SDK's.
    const auto is_call = [](const Node* node) { return node->is_callee(); };
    if (llvm::none_of(llvm::drop_begin(starts_, found_before), is_call) &&
        !module.imports_with("assertions").empty())
      search_users_of(file);
  }

  Uses finish() {
    for (File* file : may_be_handed_around_ ? resolver_.project.files() : std::span<File*>()) {
      if (!file->prefiltered.imports_sdk) continue;
      search_users_of(*file);
      add_module_uses(resolver_.flows.follow(Subject::kModule,
                                             sdk_modules_in(resolver_.project.module_of(*file))));
    }
    uses_.add(resolver_.flows.follow(Subject::kCallable, starts_));
    return std::move(uses_);
  }

 private:
  void search_for_name(Module& module, std::string_view name, const File& file) {
    for (const Node* node : module.mentions(name).nodes) {
      if (!gives_value(*node)) continue;
      const Candidates found = resolver_.names.resolve(*node);
      if (llvm::any_of(found, [](const Value& each) { return !assertion_name(each).empty(); })) {
        starts_.push_back(node);
      } else if (node->is(kAttribute) && node->is_callee() &&
                 llvm::any_of(found, std::mem_fn(&Value::is<Unknown>))) {
        may_be_handed_around_ = true;
      }
    }
    for (const Node* line : module.mentions(name).unparsed) {
      if (file.prefiltered.imports_sdk) uses_.escapes.push_back({Escape::Type::kUnparsed, line});
    }
    if (!spells_outside_code(module, name)) return;
    may_be_handed_around_ =
        may_be_handed_around_ || (file.prefiltered.may_assert && !file.prefiltered.imports_sdk &&
                                  contains(module.source().text, "getattr("));
    if (!file.prefiltered.names_sdk) return;
    const NamespaceUses& own = resolver_.references.namespace_uses(module);
    for (const Node* node : {own.read.lookup(name), own.computed_read}) {
      if (node != nullptr) uses_.escapes.push_back({Escape::Type::kLookedUp, node});
    }
  }

  // The imports and expressions that give the SDK's module of assertions.
  Nodes sdk_modules_in(Module& module) {
    Nodes found;
    const auto is_it = [](const Value& each) { return each.is_external(kAssertionsModule); };
    for (const Node* import : module.imports_with("assertions")) {
      if (import->last().text.ends_with("assertions") &&
          llvm::any_of(resolver_.names.resolve(*import), is_it))
        found.push_back(import);
    }
    for (const Node* node : module.mentions("assertions").nodes) {
      const bool may_be_it =
          node->is(kAttribute) || (node->is(kName) && !module.star_imports().empty());
      if (may_be_it && gives_value(*node) && llvm::any_of(resolver_.names.resolve(*node), is_it))
        found.push_back(node);
    }
    const std::string& text = module.source().text;
    if (!contains(text, "\"antithesis") && !contains(text, "'antithesis")) return found;
    for (const std::string_view loader : kLoadingNames) {
      for (const Node* node : module.mentions(loader).nodes) {
        if (!node->is_callee() && !node->is_child(kSubscript, 0)) continue;
        Evaluation state{resolver_, memory_};
        const Value value = evaluate_as_chosen(state, *node->parent, nullptr);
        if (is_it(value) || value.is<Unknown>()) found.push_back(node->parent);
      }
    }
    return found;
  }

  void search_users_of(const File& file) {
    for (const std::string_view stem : ModuleFinder::stems_of(file)) {
      if (resolver_.project.use_other_files()) add_module_uses(resolver_.flows.of_module(stem));
    }
  }

  void add_module_uses(const Flow& flow) {
    for (const auto& attribute : flow.attributes) {
      if (is_assertion_name(attribute.getKey())) starts_.append(attribute.getValue());
    }
    starts_.append(flow.computed_reads);
    for (const Node* node : flow.reflections)
      uses_.escapes.push_back({Escape::Type::kModulePassedOn, node});
    for (const auto& [node, subject] : flow.escapes) {
      uses_.escapes.push_back(
          {node->is(kUnparsed) ? Escape::Type::kUnparsed : Escape::Type::kModulePassedOn, node});
    }
  }

  Resolver& resolver_;
  Memory& memory_;
  Nodes starts_;
  Uses uses_;
  // Something that is no evident module is asked for an assertion's name.
  bool may_be_handed_around_ = false;
};

}  // namespace

Uses find_assertion_uses(Resolver& resolver, Memory& memory, std::span<Module* const> modules) {
  AssertionSearch search(resolver, memory);
  for (Module* module : modules) search.search(*module);
  return search.finish();
}

Nodes find_setup_complete(Resolver& resolver, Module& module) {
  if (!contains(module.source().text, kSetupComplete)) return {};
  const std::string wanted = std::string(kLifecycleModule) + '.' + std::string(kSetupComplete);
  Nodes starts;
  llvm::copy_if(
      module.mentions(kSetupComplete).nodes, std::back_inserter(starts), [&](const Node* node) {
        return gives_value(*node) && llvm::any_of(resolver.names.resolve(*node), [&](auto& each) {
                 return each.is_external(wanted);
               });
      });
  return resolver.flows.follow(Subject::kCallable, starts).calls;
}

}  // namespace assertcat::python

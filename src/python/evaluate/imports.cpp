#include <algorithm>

#include <fmt/core.h>

#include "fs/path.h"
#include "python/evaluate/evaluator.h"
#include "python/program/sdk_names.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

Value external(std::string name) { return {.type = Type::kExternal, .text = std::move(name)}; }

// Other modules below a folder called "antithesis" may well be the user's.
bool is_sdk_module(llvm::StringRef name) {
  return name.consume_front(kSdkPackage) &&
         llvm::is_contained({"", ".assertions", ".lifecycle", ".random"}, name);
}

// `__all__` is often built up in steps, so any statement about it counts, and one that takes names
// from elsewhere may list anything.
bool may_be_listed(Module& module, std::string_view name) {
  const auto lists = [&](const Node& node) {
    if (node.is(kText)) return node.text == name;
    return (node.is(kName) || node.is(kAttribute)) &&
           !llvm::is_contained({"__all__", "append", "extend", "list", "str"}, node.text);
  };
  return std::ranges::any_of(module.mentions("__all__").nodes, [&](const Node* mention) {
    return mention->is(kAttribute) || module.statement(mention->line).any(lists);
  });
}

}  // namespace

std::vector<Value> Evaluator::modules_named(const Node& at, std::string_view name) {
  if (is_sdk_module(name)) return {external(std::string(name))};
  const ModuleFinder& finder = program().finder();
  std::vector<Value> modules;
  // As where a project is installed into its own virtual environment.
  const auto are_copies = [&](std::string_view one, std::string_view other) {
    File* a = finder.file_at(one);
    File* b = finder.file_at(other);
    if (a == nullptr || b == nullptr) return false;
    const std::string& text = program().module_of(*a).source().text;
    return !text.empty() && text == program().module_of(*b).source().text;
  };
  for (std::string& stem : finder.find(program().file_of(*at.module), name)) {
    if (finder.is_in_sdk(stem)) {
      stem.erase(0, stem.rfind(kSdkPackage));
      std::ranges::replace(stem, '/', '.');
      modules.push_back(external(std::move(stem)));
    } else if (std::ranges::none_of(
                   modules, [&](const Value& other) { return are_copies(other.text, stem); })) {
      modules.push_back({.type = Type::kModule, .text = std::move(stem)});
    }
  }
  if (modules.empty()) modules.push_back(external(std::string(name)));
  return modules;
}

Value Evaluator::find_module(const Node& at, std::string_view name) {
  std::vector<Value> modules = modules_named(at, name);
  if (modules.size() == 1) return std::move(modules.front());
  world_.doubt = fmt::format(
      "{} modules are called {}, and sys.path decides which is imported; "
      "give them different names",
      modules.size(), name);
  return modules[choose({&at}, modules.size())];
}

Value Evaluator::evaluate_import(const Node& import, std::string_view name) {
  const std::string_view module_name = import[0].text;
  if (import.children.size() == 2) {
    const std::string_view wanted = import.text == "*" ? name : import[1].text;
    if (!is_sdk_module(module_name) && import.text != "*") {
      const std::string submodule =
          program().finder().submodule_named(program().file_of(*import.module), import);
      if (!submodule.empty()) return find_module(import, submodule);
    }
    Value module = find_module(import, module_name);
    if (module.is_external(kSdkPackage) &&
        !is_sdk_module(module.text + '.' + std::string(wanted))) {
      return find_module(import, module.text + '.' + std::string(wanted));
    }
    return attribute(module, wanted, import);
  }
  Value module = find_module(import, module_name);
  if (import.style == Style::kAliased) return module;
  // `import a.b` binds a.
  for (size_t dots = std::ranges::count(module_name, '.'); dots > 0; --dots) {
    module.text.resize(module.is(Type::kModule)
                           ? parent_of(module.text).size()
                           : std::min(module.text.rfind('.'), module.text.size()));
  }
  return module;
}

Value Evaluator::module_attribute(const Value& module, std::string_view name, const Node& at) {
  const ModuleFinder& finder = program().finder();
  std::string submodule = join_path(module.text, name);
  if (File* file = finder.file_at(module.text)) {
    Module& source = program().module_of(*file);
    if (source.damage()) return unknown(&at, "comes from a file that Python cannot read");
    // In a package's own file, `from . import name` means the submodule.
    const bool imports_itself = at.module == &source && at.is(kImport);
    if (!imports_itself) {
      if (std::optional<Value> value = read_variable({&source}, name, nullptr, nullptr))
        return *value;
    }
  }
  if (!finder.exists(submodule)) return unknown(&at, "is not defined in its module");
  if (finder.is_in_sdk(submodule)) return external(std::string(kSdkPackage));
  return {.type = Type::kModule, .text = std::move(submodule)};
}

bool Evaluator::star_gives(const Node& import, std::string_view name) {
  if (import[0].text == kAssertionsModule) return is_assertion_name(name);
  if (const auto known = exports_.find({&import, name}); known != exports_.end())
    return known->second;
  std::set<const Module*> visited = {import.module};
  const bool gives = star_gives(import, name, visited);
  return exports_[{&import, keep(name)}] = gives;
}

bool Evaluator::star_gives(const Node& import, std::string_view name,
                           std::set<const Module*>& visited) {
  const auto gives = [&](const Value& module) {
    if (module.is_external(kAssertionsModule)) return is_assertion_name(name);
    if (module.is_external(kSdkPackage)) return name == "assertions" || name == "lifecycle";
    if (module.is_external(kLifecycleModule)) return name == kSetupComplete;
    File* file = module.is(Type::kModule) ? program().finder().file_at(module.text) : nullptr;
    if (file == nullptr) return false;
    Module& source = program().module_of(*file);
    const bool has_list = variables(source, "__all__").in({&source}) != nullptr;
    if (!visited.insert(&source).second ||
        (has_list ? !may_be_listed(source, name) : name.starts_with('_'))) {
      return false;
    }
    return variables(source, name).in({&source}) != nullptr ||
           (has_list && program().finder().exists(join_path(module.text, name))) ||
           std::ranges::any_of(source.star_imports(),
                               [&](const Node* star) { return star_gives(*star, name, visited); });
  };
  return std::ranges::any_of(modules_named(import, import[0].text), gives);
}

bool Evaluator::is_reassigned_from_outside(Module& module, std::string_view name) {
  const auto [entry, is_new] = reassigned_.try_emplace({&module, keep(name)}, false);
  if (!is_new) return entry->second;
  const auto is_this_module = [&](const Value& value) {
    return value.is(Type::kModule) &&
           program().finder().file_at(value.text) == &program().file_of(module);
  };
  for (const Node* store : program().attribute_stores(name, module, Reach::kDirectImporters)) {
    if (std::ranges::any_of(possible_values((*store)[0]), is_this_module)) entry->second = true;
  }
  return entry->second;
}

}  // namespace assertcat::python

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

}  // namespace

Value Evaluator::find_module(const Node& at, std::string_view name) {
  if (is_sdk_module(name)) return external(std::string(name));
  const ModuleFinder& finder = program().finder();
  const std::vector<std::string> stems = finder.find(program().file_of(*at.module), name);
  if (stems.empty()) return external(std::string(name));
  if (stems.size() > 1) {
    world_.doubt = fmt::format(
        "{} modules are called {}, and which one is imported depends on "
        "sys.path",
        stems.size(), name);
  }
  const std::string& stem = stems[stems.size() > 1 ? choose({&at}, stems.size()) : 0];
  if (!finder.is_in_sdk(stem)) return {.type = Type::kModule, .text = stem};
  std::string dotted = stem.substr(stem.rfind(kSdkPackage));
  std::ranges::replace(dotted, '/', '.');
  return external(dotted);
}

Value Evaluator::evaluate_import(const Node& import, std::string_view name) {
  const std::string_view module_name = import[0].text;
  if (import.children.size() == 2) {
    const std::string_view wanted = import.text == "*" ? name : import[1].text;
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
  const Value module = find_module(import, import[0].text);
  if (module.is_external(kAssertionsModule)) return is_assertion_name(name);
  if (module.is_external(kLifecycleModule)) return name == kSetupComplete;
  File* file = module.is(Type::kModule) ? program().finder().file_at(module.text) : nullptr;
  if (file == nullptr) return false;

  // Looking each module up once ends cycles.
  Module& source = program().module_of(*file);
  const auto [entry, is_new] = exports_.try_emplace({&source, keep(name)}, false);
  if (!is_new) return entry->second;
  const Variable* all = variables(source, "__all__").in({&source});
  std::optional<bool> is_listed = name.starts_with('_') ? std::optional(false) : std::nullopt;
  if (all != nullptr) {
    // Lists that are built up in steps are common, so any string in a statement about it counts.
    is_listed = std::ranges::any_of(source.mentions("__all__").nodes, [&](const Node* mention) {
      return source.statement(mention->line).any([&](const Node& node) {
        return node.is(kText) ? node.text == name
                              : node.text != "__all__" && (node.is(kName) || node.is(kAttribute)) &&
                                    node.text != "append" && node.text != "extend";
      });
    });
  }
  const auto gives = [&](const Node* star) { return star_gives(*star, name); };
  return entry->second =
             is_listed != false &&
             (variables(source, name).in({&source}) != nullptr ||
              std::ranges::any_of(source.star_imports(), gives) ||
              (all != nullptr && program().finder().exists(join_path(module.text, name))));
}

bool Evaluator::is_reassigned_from_outside(Module& module, std::string_view name) {
  const auto [entry, is_new] = reassigned_.try_emplace({&module, keep(name)}, false);
  if (!is_new) return entry->second;
  const auto is_this_module = [&](const Value& value) {
    return value.is(Type::kModule) &&
           program().finder().file_at(value.text) == &program().file_of(module);
  };
  for (const Node* store : program().attribute_stores(name, module)) {
    if (std::ranges::any_of(possible_values((*store)[0]), is_this_module)) entry->second = true;
  }
  return entry->second;
}

}  // namespace assertcat::python

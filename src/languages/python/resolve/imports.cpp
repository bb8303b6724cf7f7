#include "languages/python/resolve/imports.h"

#include <algorithm>

#include <llvm/ADT/DenseSet.h>

#include "languages/python/program/sdk_names.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

Value module_at(const ModuleFinder& finder, std::string_view stem) {
  if (!finder.is_in_sdk(stem)) return ModuleObject{stem};
  std::string name(stem.substr(stem.rfind(kSdkPackage)));
  std::ranges::replace(name, '/', '.');
  return External{std::move(name)};
}

}  // namespace

bool is_sdk_module(llvm::StringRef name) {
  return name.consume_front(kSdkPackage) &&
         llvm::is_contained({"", ".assertions", ".lifecycle", ".random"}, name);
}

const Candidates& Imports::modules_named(const Module& importer, std::string_view name) {
  const auto [entry, is_new] = modules_[&importer].try_emplace(name);
  Candidates& modules = entry->second;
  if (!is_new) return modules;
  const ModuleFinder::Found found = is_sdk_module(name)
                                        ? ModuleFinder::Found()
                                        : project_.finder().find(project_.file_of(importer), name);
  llvm::DenseSet<llvm::StringRef> texts;
  for (const std::string_view stem : found.stems) {
    Value module = module_at(project_.finder(), stem);
    const Module* source = found.stems.size() > 1 ? source_of(module) : nullptr;
    // Copies are one module, as where a project is installed into its own virtual environment.
    const bool is_copy = source != nullptr && !source->source().text.empty() &&
                         !texts.insert(source->source().text).second;
    if (!is_copy) modules.push_back(std::move(module));
  }
  if (modules.empty() || found.may_be_standard) modules.push_back(External{std::string(name)});
  return modules;
}

Candidates Imports::modules_bound_by(const Node& import) {
  Candidates modules = modules_named(*import.module, import[0].text);
  if (import.style == Style::kAliased) return modules;
  for (Value& module : modules) {
    if (module.is<External>()) {
      module = External{std::string(import.text)};
      continue;
    }
    std::string_view stem = module.as<ModuleObject>()->stem;
    for (size_t dots = std::ranges::count(import[0].text, '.'); dots > 0; --dots) {
      stem = parent_of(stem);
    }
    module = ModuleObject{stem};
  }
  return modules;
}

Module* Imports::source_of(const Value& module) {
  const auto* object = module.as<ModuleObject>();
  File* file = object != nullptr ? project_.finder().file_at(object->stem) : nullptr;
  return file != nullptr ? &project_.module_of(*file) : nullptr;
}

std::optional<Value> Imports::submodule(const Value& package, std::string_view name) {
  const ModuleFinder& finder = project_.finder();
  const std::string_view stem =
      finder.known_stem(join_path(package.as<ModuleObject>()->stem, name));
  return stem.empty() ? std::nullopt : std::optional(module_at(finder, stem));
}

}  // namespace assertcat::python

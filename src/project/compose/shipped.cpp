#include "project/compose/shipped.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "project/compose/compose.h"
#include "project/compose/fields.h"
#include "project/compose/scripts.h"
#include "source/yaml.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using llvm::StringRef;

constexpr StringRef kPlatform = "antithesis";

bool is_for_another_use(StringRef path) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(path, words, "/.-_");
  return llvm::any_of(words, [](StringRef word) {
    return llvm::is_contained<StringRef>({"dev", "devcontainer", "development", "local", "override",
                                          "prod", "production", "staging"},
                                         word);
  });
}

bool speaks_of_the_platform(const FileSystem& files, const System& system) {
  const bool is_in_config = file_name_of(parent_of(system.path)) == "config";
  return std::ranges::any_of(system.services, [&](const Service& service) {
    const auto is_label = [](const auto& label) { return contains(label.first, kPlatform); };
    if (std::ranges::any_of(service.labels, is_label)) return true;
    if (service.image && contains(service.image->text, kPlatform)) return true;
    if (!is_in_config || !service.build) return false;
    const ErrorOr<Resolved> dockerfile =
        resolve(files, absolute_path(service.build->context.text,
                                     service.build->dockerfile.value_or(Value{"Dockerfile"}).text));
    if (!dockerfile) return false;
    const ErrorOr<std::string> text = files.read(dockerfile->path, yaml::kMaxBytes);
    return text && contains(*text, "/opt/antithesis");
  });
}

// For one that no script is seen to ship.
bool looks_shipped(const FileSystem& files, const std::string& root, const System& system) {
  const std::string path = StringRef(system.path).drop_front(root.size()).lower();
  const StringRef name = file_name_of(path);
  if (is_for_another_use(path)) return false;
  if (name.contains(kPlatform)) {
    // Otherwise it is an override, which is nothing by itself.
    return std::ranges::all_of(system.services,
                               [](const Service& each) { return each.image || each.build; });
  }
  if (!name.starts_with("docker-compose.y") && !name.starts_with("compose.y")) return false;
  // The audit may be of the folder `antithesis` itself.
  const StringRef own_folder = StringRef(file_name_of(root)).ltrim('.');
  return contains(path, kPlatform) || own_folder == kPlatform ||
         speaks_of_the_platform(files, system);
}

void drop_what_scripts_supply(const Scripts& scripts, System& system) {
  std::map<std::string, bool> is_filled_in;
  for (const UnsetVariable& variable : system.unset_variables) {
    const auto [entry, is_new] = is_filled_in.try_emplace(variable.name);
    if (is_new) entry->second = scripts.may_fill_in(system.path, variable.name);
  }
  std::erase_if(system.unset_variables,
                [&](const UnsetVariable& variable) { return is_filled_in[variable.name]; });
  std::erase_if(system.faults, [&](const Fault& fault) {
    return fault.type == Fault::Type::kMissingFile && scripts.may_write(fault.path);
  });
}

}  // namespace

std::vector<System> read_shipped(const FileSystem& files, const std::string& root,
                                 std::span<const std::string> paths) {
  std::vector<std::string> candidates;
  for (const std::string& path : paths) {
    if (!has_yaml_ending(path)) continue;
    const ErrorOr<std::string> bytes = files.read(path, yaml::kMaxBytes);
    if (bytes ? is_compose_file(path, *bytes) : contains(file_name_of(path), "compose"))
      candidates.push_back(path);
  }
  if (candidates.empty()) return {};
  std::ranges::sort(candidates);

  const Scripts scripts(files, root, paths);
  const std::set<std::string> shipped = scripts.shipped(candidates);
  std::vector<System> systems;
  std::set<std::string> parts;
  for (const std::string& path : candidates) {
    System system = read(files, {&path, 1});
    if (!shipped.contains(path) && !looks_shipped(files, root, system)) continue;
    drop_what_scripts_supply(scripts, system);
    // The files of a cycle would hide each other.
    if (!system.services.empty()) parts.insert(system.files.begin() + 1, system.files.end());
    systems.push_back(std::move(system));
  }
  std::erase_if(systems, [&](const System& system) { return parts.contains(system.path); });
  return systems;
}

bool is_started(const System& system, const Service& service) {
  const auto active = system.variables.find("COMPOSE_PROFILES");
  if (service.profiles.empty() || active == system.variables.end()) return service.profiles.empty();
  return llvm::any_of(llvm::split(active->second.text, ','), [&](StringRef name) {
    return name == "*" || std::ranges::count(service.profiles, name.trim().str(), &Value::text) > 0;
  });
}

}  // namespace assertcat::compose

#include "project/compose/shipped.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "project/compose/compose.h"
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

bool names_the_platform(const Service& service) {
  const auto is_its_label = [](const auto& label) { return contains(label.first, kPlatform); };
  const auto is_its_folder = [](const Mount& mount) {
    return is_within(mount.target, "/opt/antithesis");
  };
  return std::ranges::any_of(service.labels, is_its_label) ||
         std::ranges::any_of(service.mounts, is_its_folder) ||
         (service.image && contains(service.image->text, kPlatform));
}

// Such as env.nightly, which may take the place of `.env` when a test is launched.
bool other_env_file_sets_profiles(const FileSystem& files, std::string_view folder) {
  const auto entries = files.list(std::string(folder));
  return entries && llvm::any_of(*entries, [&](const DirectoryEntry& entry) {
           if (entry.name == ".env" || !contains(entry.name, "env")) return false;
           const auto real = resolve(files, join_path(folder, entry.name));
           if (!real || real->status.type != FileType::kRegular) return false;
           const ErrorOr<std::string> text = files.read(real->path, yaml::kMaxBytes);
           return text && contains(yaml::decode(*text), kProfilesVariable);
         });
}

}  // namespace

Purpose purpose_of(const System& system, const std::string& root) {
  const std::string path = StringRef(system.path).substr(root.size()).lower();
  const StringRef name = file_name_of(path);
  if (is_for_another_use(path)) return Purpose::kOther;
  const bool is_override = std::ranges::any_of(
      system.services, [](const Service& service) { return !service.image && !service.build; });
  if (name.contains(kPlatform)) return is_override ? Purpose::kOther : Purpose::kPlatform;
  // The root may be the folder `antithesis` itself.
  const bool is_in_its_folder =
      contains(path, kPlatform) || StringRef(file_name_of(root)).ltrim('.') == kPlatform;
  if (!has_default_name(name))
    return is_in_its_folder && !is_override ? Purpose::kUnclear : Purpose::kOther;
  return is_in_its_folder || std::ranges::any_of(system.services, names_the_platform)
             ? Purpose::kPlatform
             : Purpose::kUnclear;
}

void drop_what_scripts_supply(const Scripts& scripts, System& system) {
  // Moog, which launches the tests of Cardano's projects, fills this one in.
  std::map<std::string, bool> is_filled_in = {{"INTERNAL_NETWORK", true}};
  const auto is_supplied = [&](const UnsetVariable& variable) {
    const auto [entry, is_new] = is_filled_in.try_emplace(variable.name);
    if (is_new) entry->second = scripts.may_fill_in(system.path, variable.name);
    return entry->second;
  };
  std::erase_if(system.unset_variables, is_supplied);
  std::erase_if(system.passed_variables, is_supplied);
  std::erase_if(system.given_variables, is_supplied);
  for (Service& service : system.services) {
    for (Mount& mount : service.mounts) {
      // No folder is missed, so none is worth reading more scripts.
      mount.is_absent = mount.is_absent && !extension_of(mount.source).empty() &&
                        !scripts.mention(file_name_of(mount.source)) &&
                        !scripts.may_make(mount.source);
    }
  }
  std::erase_if(system.faults, [&](const Fault& fault) {
    return fault.type == Fault::Type::kMissingFile && scripts.may_write(fault.path);
  });
}

std::set<std::string> possible_profiles(const FileSystem& files, const Scripts& scripts,
                                        const System& system) {
  std::map<std::string, bool> is_unknown;  // of each that is off
  bool starts_any = false;
  for (const Service& service : system.services) {
    if (is_started(system, service)) {
      starts_any = true;
      continue;
    }
    for (const Value& profile : service.profiles)
      is_unknown[profile.text] |= profile.lacks_variable;
  }
  if (is_unknown.empty()) return {};
  const std::string folder(parent_of(system.path));
  const auto given = system.variables.find(kProfilesVariable);
  const bool may_be_any =
      !starts_any || (given != system.variables.end() && given->second.lacks_variable) ||
      scripts.may_write(join_path(folder, ".env")) || other_env_file_sets_profiles(files, folder);
  std::set<std::string> possible;
  for (const auto& [name, lacks_variable] : is_unknown) {
    if (may_be_any || lacks_variable || scripts.may_turn_on(name)) possible.insert(name);
  }
  return possible;
}

bool is_started(const System& system, const Service& service) {
  const auto given = system.variables.find(kProfilesVariable);
  // With none turned on, the profile "" is.
  const StringRef active = given != system.variables.end() ? StringRef(given->second.text) : "";
  const auto is_on = [&](const Value& profile) {
    return system.assumed_profiles.contains(profile.text) ||
           llvm::any_of(llvm::split(active, ','), [&](StringRef name) {
             return name == "*" || (name.trim() == profile.text && !profile.lacks_variable);
           });
  };
  return service.profiles.empty() || std::ranges::any_of(service.profiles, is_on);
}

bool has_container(const System& system, const Service& service) {
  return is_started(system, service) && !(service.replicas && service.replicas->text == "0");
}

}  // namespace assertcat::compose

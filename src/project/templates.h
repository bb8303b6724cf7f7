// Test templates: folders of commands, where the start of a command's name says when it runs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trees/file_system.h"

namespace assertcat {

enum class Role {
  kFirst,
  kParallelDriver,
  kSerialDriver,
  kSingletonDriver,
  kAnytime,
  kEventually,
  kFinally,
};

// "first_" and so on, in the order of Role.
[[nodiscard]] std::span<const std::string_view> command_prefixes();
[[nodiscard]] std::string_view prefix_of(Role role);
[[nodiscard]] std::optional<Role> role_of(std::string_view file_name);
// The three roles that end in "driver".
[[nodiscard]] bool is_driver(Role role);
// A template needs a command of such a role.
[[nodiscard]] inline bool keeps_timeline_busy(Role role) {
  return is_driver(role) || role == Role::kAnytime;
}

// A regular file with a known prefix, directly in a template. It may still fail to start.
struct TestCommand {
  std::string name;
  Role role = Role::kFirst;
  std::string path;       // below the folder that was given, as reached through its links
  std::string real_path;  // with no link in it
  FileStatus status;      // of the real file
};

struct TestTemplate {
  std::string name;
  std::string path;
  std::vector<TestCommand> commands;  // by name
};

// An entry that is neither a command nor a helper.
struct StrayEntry {
  enum class Type {
    kUnknownPrefix,  // a file directly in a template
    kBroken,         // it cannot be opened, or it has a command's name and is no regular file
    kMisplaced,      // it has a command's name, and lies above or below where commands do
  };

  std::string path;
  Type type = Type::kUnknownPrefix;
  std::string detail;  // kBroken: a clause that names the cause. kMisplaced: its template's path
};

struct Templates {
  std::vector<TestTemplate> templates;  // by name
  std::vector<StrayEntry> strays;
};

// `folder` is absolute, and is one template or a folder of templates. It is taken for one template
// if it holds a command or has no subfolder, unless it is named "v1" as the platform's folder is.
// Names that start with "helper_" are passed over. Throws Error if the folder cannot be opened.
[[nodiscard]] Templates find_templates(const FileSystem& files, const std::string& folder);

// Joins the templates of one name, as the platform does across containers.
[[nodiscard]] std::vector<TestTemplate> merge_templates(std::vector<TestTemplate> templates);

}  // namespace assertcat

#include "project/templates.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "model/sdk.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat {
namespace {

constexpr std::array<std::string_view, 7> kPrefixes = {
    "first_",   "parallel_driver_", "serial_driver_", "singleton_driver_",
    "anytime_", "eventually_",      "finally_"};

// Python makes __pycache__ by itself, and names its files after the commands.
bool is_passed_over(std::string_view name) {
  return name.starts_with("helper_") || name == "__pycache__" || name == ".git";
}

struct Entry {
  std::string name;
  std::string path;
  std::string unresolved_path;  // in its real folder
  bool is_link;
  ErrorOr<Resolved> real;

  [[nodiscard]] bool is(FileType type) const { return real && real->status.type == type; }
};

class Finder {
 public:
  explicit Finder(const FileSystem& files) : files_(files) {}

  Templates find(std::string folder) && {
    while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
    const ErrorOr<Resolved> real = resolve(files_, folder);
    const auto entries = real ? list(folder, real->path) : real.getError();
    if (!entries) {
      throw Error(fmt::format("cannot open the test templates in {}: {}", folder,
                              entries.getError().message()));
    }
    std::string_view name = file_name_of(folder);
    if (name == "." || name == "..") name = file_name_of(real->path);
    if (name != file_name_of(kDefaultTemplates) && looks_like_one_template(*entries)) {
      add_template({std::string(name), folder}, *entries);
    } else {
      for (const Entry& entry : *entries) add_top_entry(entry);
    }
    return std::move(found_);
  }

 private:
  static bool looks_like_one_template(const std::vector<Entry>& entries) {
    const auto is_folder = [](const Entry& entry) { return entry.is(FileType::kDirectory); };
    const auto is_command = [&](const Entry& entry) {
      return role_of(entry.name) && !is_folder(entry);
    };
    return std::ranges::any_of(entries, is_command) || std::ranges::none_of(entries, is_folder);
  }

  // As first_load/ does beside first_load.sh.
  static bool serves_a_command(const Entry& folder, const std::vector<Entry>& entries) {
    return std::ranges::any_of(entries, [&](const Entry& entry) {
      const std::string_view stem = std::string_view(entry.name).substr(0, entry.name.find('.'));
      return entry.is(FileType::kRegular) && role_of(stem) && folder.name.starts_with(stem);
    });
  }

  [[nodiscard]] ErrorOr<std::vector<Entry>> list(const std::string& path,
                                                 const std::string& real_path) const {
    ErrorOr<std::vector<DirectoryEntry>> listing = files_.list(real_path);
    if (!listing) return listing.getError();
    std::ranges::sort(*listing, {}, &DirectoryEntry::name);
    std::vector<Entry> entries;
    for (const auto& [name, type] : *listing) {
      if (is_passed_over(name)) continue;
      const std::string place = join_path(real_path, name);
      entries.push_back(
          {name, join_path(path, name), place, type == FileType::kSymlink, resolve(files_, place)});
    }
    return entries;
  }

  void add_top_entry(const Entry& entry) {
    if (entry.is(FileType::kDirectory)) {
      if (const auto entries = list(entry.path, entry.real->path)) {
        add_template({entry.name, entry.path}, *entries);
      } else {
        add_broken(entry.path, "cannot be listed: " + entries.getError().message());
      }
    } else if (role_of(entry.name)) {
      found_.strays.push_back({entry.path, StrayEntry::Type::kMisplaced});
    } else if (!entry.real) {
      add_broken(entry.path, why_broken(entry));
    }
  }

  void add_template(TestTemplate added, const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      const std::optional<Role> role = role_of(entry.name);
      if (role && entry.is(FileType::kRegular)) {
        added.commands.push_back(
            {entry.name, *role, entry.path, entry.real->path, entry.real->status});
      } else if (role && !(entry.is(FileType::kDirectory) && serves_a_command(entry, entries))) {
        add_broken(entry.path, why_broken(entry));
      } else if (entry.is(FileType::kDirectory)) {
        add_buried_commands(entry, added.path);
      } else {
        found_.strays.push_back({entry.path, StrayEntry::Type::kUnknownPrefix});
      }
    }
    found_.templates.push_back(std::move(added));
  }

  // A library may have a first_fit.py, so only a file that could be started counts. Links to
  // folders are not followed, which keeps the search finite.
  void add_buried_commands(const Entry& folder, const std::string& template_path) {
    if (folder.is_link) return;
    const auto entries = list(folder.path, folder.real->path);
    if (!entries) return;
    for (const Entry& entry : *entries) {
      if (entry.is(FileType::kDirectory)) {
        add_buried_commands(entry, template_path);
      } else if (const auto role = role_of(entry.name); role && entry.is(FileType::kRegular)) {
        if (is_driver(*role) || (entry.real->status.permissions & 0111) != 0) {
          found_.strays.push_back({entry.path, StrayEntry::Type::kMisplaced, template_path});
        }
      }
    }
  }

  [[nodiscard]] std::string why_broken(const Entry& entry) const {
    if (entry.is(FileType::kDirectory)) return "is a folder";
    if (entry.real) return "is a pipe, a socket or a device";
    const std::error_code error = entry.real.getError();
    const ErrorOr<std::string> link = files_.read_link(entry.unresolved_path);
    if (!link) return "cannot be opened: " + error.message();
    if (error == std::errc::too_many_symbolic_link_levels) return "is a link that loops";
    if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) {
      return fmt::format("links to {}, which does not exist", *link);
    }
    return fmt::format("links to {}, which cannot be opened: {}", *link, error.message());
  }

  void add_broken(const std::string& path, std::string cause) {
    found_.strays.push_back({path, StrayEntry::Type::kBroken, std::move(cause)});
  }

  const FileSystem& files_;
  Templates found_;
};

}  // namespace

std::span<const std::string_view> command_prefixes() { return kPrefixes; }

std::string_view prefix_of(Role role) { return kPrefixes[static_cast<size_t>(role)]; }

std::optional<Role> role_of(std::string_view file_name) {
  for (size_t index = 0; index < kPrefixes.size(); ++index) {
    if (file_name.starts_with(kPrefixes[index])) return static_cast<Role>(index);
  }
  return std::nullopt;
}

bool is_driver(Role role) { return prefix_of(role).ends_with("_driver_"); }

Templates find_templates(const FileSystem& files, const std::string& folder) {
  return Finder(files).find(folder);
}

std::vector<TestTemplate> merge_templates(std::vector<TestTemplate> templates) {
  std::map<std::string, TestTemplate> by_name;
  for (TestTemplate& next : templates) {
    std::vector<TestCommand>& commands =
        by_name.try_emplace(next.name, TestTemplate{next.name, next.path}).first->second.commands;
    for (TestCommand& command : next.commands) {
      const auto place = std::ranges::upper_bound(commands, command.name, {}, &TestCommand::name);
      commands.insert(place, std::move(command));
    }
  }
  templates.clear();
  for (auto& [name, merged] : by_name) templates.push_back(std::move(merged));
  return templates;
}

}  // namespace assertcat

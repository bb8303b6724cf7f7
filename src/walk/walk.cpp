#include "walk/walk.h"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>

#include <fmt/core.h>

#include "languages/registry.h"
#include "languages/unread_forms.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"
#include "walk/excludes.h"
#include "walk/script_names.h"

namespace assertcat {
namespace {

bool is_entered(const WalkEntry& entry) {
  return entry.type == FileType::kDirectory && !entry.ignored;
}

// Sorting siblings so puts the whole tree in byte order without comparing whole paths.
bool comes_before(const WalkEntry& a, const WalkEntry& b) {
  const size_t common = std::min(a.path.size(), b.path.size());
  if (const int order = a.path.compare(0, common, b.path, 0, common)) return order < 0;
  const auto next = [common](const WalkEntry& entry) -> int {
    if (entry.path.size() > common) return static_cast<unsigned char>(entry.path[common]);
    return is_entered(entry) ? '/' : -1;
  };
  return next(a) < next(b);
}

void ignore_for_error(WalkEntry& entry, std::error_code error) {
  if (error == std::errc::too_many_symbolic_link_levels) {
    entry.ignored = Ignored::kLoop;
  } else if (entry.type == FileType::kSymlink && (error == std::errc::no_such_file_or_directory ||
                                                  error == std::errc::not_a_directory)) {
    entry.ignored = Ignored::kDangling;
  } else {
    entry.ignored = Ignored::kUnreadable;
    entry.detail = error.message();
  }
}

// By a path with no link if there is one, else by the first.
void select_each_file_once(std::vector<WalkEntry>& entries) {
  std::unordered_map<std::string_view, const WalkEntry*> chosen;
  for (const WalkEntry& entry : entries) {
    if (entry.selected() && entry.crossed_link) chosen.try_emplace(entry.target, &entry);
  }
  if (chosen.empty()) return;
  for (const WalkEntry& entry : entries) {
    if (!entry.selected() || entry.crossed_link) continue;
    if (const auto linked = chosen.find(entry.target); linked != chosen.end()) {
      linked->second = &entry;
    }
  }
  for (WalkEntry& entry : entries) {
    if (!entry.selected() || !entry.crossed_link) continue;
    if (const WalkEntry* choice = chosen.at(entry.target); choice != &entry) {
      entry.ignored = Ignored::kDuplicate;
      entry.detail = choice->path;
    }
  }
}

class Walker {
 public:
  Walker(const FileSystem& files, std::string_view catalog, const WalkOptions& options)
      : files_(files), catalog_(catalog), options_(options), excludes_(options.excludes) {}

  // Folders of one depth are listed side by side.
  std::vector<WalkEntry> walk_below(WalkEntry& top, const Workers& workers) const {
    std::deque<Folder> folders = {{.entry = &top}};
    size_t count = 0;
    for (size_t done = 0; done < folders.size();) {
      const size_t end = folders.size();
      workers.for_each("Listing folders", end - done,
                       [&](size_t item, unsigned) { list(folders[done + item]); });
      for (; done < end; ++done) {
        folders[done].first_subfolder = folders.size();
        count += folders[done].children.size();
        for (WalkEntry& child : folders[done].children) {
          if (is_entered(child)) folders.push_back({.entry = &child});
        }
      }
    }
    return flatten(folders, count);
  }

  [[nodiscard]] bool keeps(const WalkEntry& entry) const {
    if (entry.type == FileType::kDirectory) return !options_.walked_folders.contains(entry.target);
    return options_.mode == WalkOptions::Mode::kCatalog || entry.ignored != Ignored::kOtherType ||
           entry.has_shebang || entry.is_elf || is_shell_by_name(entry.path);
  }

  void judge(WalkEntry& entry) const {
    if (entry.path.ends_with("/.git") || entry.path == ".git" || excludes_.match(entry.path)) {
      entry.ignored = Ignored::kExcluded;
      return;
    }
    if (entry.type == FileType::kSymlink) follow(entry);
    if (entry.ignored) return;
    if (entry.type == FileType::kSpecial) {
      entry.ignored = Ignored::kSpecialFile;
    } else if (is_off_limits(entry)) {
      entry.ignored = Ignored::kExcluded;
    } else if (entry.type == FileType::kRegular) {
      find_language(entry);
    }
  }

 private:
  struct Folder {
    WalkEntry* entry;
    std::vector<WalkEntry> children;
    size_t first_subfolder = 0;
    size_t next_child = 0;
  };

  static std::vector<WalkEntry> flatten(std::deque<Folder>& folders, size_t count) {
    std::vector<WalkEntry> entries;
    entries.reserve(count);
    std::vector<Folder*> open = {&folders.front()};
    while (!open.empty()) {
      Folder& folder = *open.back();
      if (folder.next_child == folder.children.size()) {
        folder.children = std::vector<WalkEntry>();
        open.pop_back();
        continue;
      }
      WalkEntry& child = folder.children[folder.next_child++];
      child.depth = open.size() - 1;
      if (folder.first_subfolder < folders.size() &&
          folders[folder.first_subfolder].entry == &child) {
        open.push_back(&folders[folder.first_subfolder++]);
      }
      entries.push_back(std::move(child));
    }
    return entries;
  }

  void list(Folder& folder) const {
    WalkEntry& parent = *folder.entry;
    ErrorOr<std::vector<DirectoryEntry>> listing = files_.list(parent.target);
    if (!listing) {
      ignore_for_error(parent, listing.getError());
      return;
    }
    const bool sources_only = options_.mode == WalkOptions::Mode::kSources;
    // Names are cheaper to sort than entries, and their order is nearly always the right one.
    std::ranges::sort(*listing, {}, &DirectoryEntry::name);
    folder.children.reserve(listing->size());
    for (const auto& [name, type] : *listing) {
      if (sources_only && type == FileType::kSymlink) continue;
      WalkEntry entry{.path = join_path(parent.path, name),
                      .target = join_path(parent.target, name),
                      .type = type,
                      .crossed_link = parent.crossed_link};
      judge(entry);
      if (keeps(entry)) folder.children.push_back(std::move(entry));
    }
    if (!std::ranges::is_sorted(folder.children, comes_before))
      std::ranges::sort(folder.children, comes_before);
  }

  void follow(WalkEntry& entry) const {
    ErrorOr<std::string> link = files_.read_link(entry.target);
    if (!link) {
      ignore_for_error(entry, link.getError());
      return;
    }
    entry.link = std::move(*link);
    entry.target = join_path(parent_of(entry.target), entry.link);
    ErrorOr<Resolved> target = resolve(files_, entry.target, FollowLast::kNo);
    if (target) entry.target = target->path;

    if (entry.crossed_link) {
      entry.ignored = Ignored::kSecondSymlink;
    } else if (!target) {
      ignore_for_error(entry, target.getError());
    } else if (target->status.type == FileType::kSymlink) {
      const bool loops =
          resolve(files_, entry.target).getError() == std::errc::too_many_symbolic_link_levels;
      entry.ignored = loops ? Ignored::kLoop : Ignored::kSecondSymlink;
    } else {
      entry.type = target->status.type;
      entry.crossed_link = true;
    }
  }

  // Unless the catalog itself lies there, as one in /dev/shm does.
  [[nodiscard]] bool is_off_limits(const WalkEntry& entry) const {
    if (!entry.link.empty() && (entry.target + '/').find("/.git/") != std::string::npos)
      return true;
    constexpr std::array<std::string_view, 3> kKernelFolders = {"/proc", "/sys", "/dev"};
    return std::ranges::any_of(kKernelFolders, [&](std::string_view folder) {
      return is_within(entry.target, folder) &&
             !(catalog_.starts_with("/dev/shm/") && entry.target.starts_with("/dev/shm/"));
    });
  }

  void find_language(WalkEntry& entry) const {
    entry.language = language_by_name(entry.path);
    if (!entry.language && !entry.link.empty()) entry.language = language_by_name(entry.target);
    if (!entry.language && may_be_script(entry.path)) {
      const ErrorOr<std::string> head = files_.read_head(entry.target, FileSystem::kMaxHeadBytes);
      if (!head) {
        ignore_for_error(entry, head.getError());
        return;
      }
      entry.has_shebang = without_bom(*head).starts_with("#!");
      entry.is_elf = head->starts_with("\177ELF");
      entry.language = language_of_script(*head);
    }
    if (!entry.language) entry.ignored = Ignored::kOtherType;
  }

  const FileSystem& files_;
  std::string_view catalog_;
  const WalkOptions& options_;
  Excludes excludes_;
};

}  // namespace

std::string_view name_of(Ignored reason) {
  constexpr std::array kNames = {"second-symlink", "dangling",   "loop",     "duplicate",
                                 "special-file",   "unreadable", "excluded", "other-type"};
  return kNames[static_cast<size_t>(reason)];
}

Walk walk(const FileSystem& files, const std::string& catalog, const WalkOptions& options,
          const Workers& workers) {
  const auto failure = [&](const std::string& cause) {
    return Error(fmt::format("cannot open the catalog {}: {}", catalog, cause));
  };
  const ErrorOr<Resolved> real = resolve(files, catalog);
  if (!real) throw failure(real.getError().message());

  Walk result{.catalog = real->path};
  const Walker walker(files, result.catalog, options);
  WalkEntry top{.target = real->path, .type = real->status.type};
  if (options.mode == WalkOptions::Mode::kSources) top.path = real->path;
  if (top.type == FileType::kDirectory) {
    result.entries = walker.walk_below(top, workers);
    if (top.ignored) throw failure(top.detail);
    select_each_file_once(result.entries);
  } else {
    if (top.path.empty()) top.path = file_name_of(catalog);
    walker.judge(top);
    if (walker.keeps(top)) result.entries.push_back(std::move(top));
  }
  for (const WalkEntry& entry : result.entries) {
    if (entry.is_elf) result.elf_files.push_back(entry.target);
  }
  if (options.mode == WalkOptions::Mode::kSources) {
    std::erase_if(result.entries, std::mem_fn(&WalkEntry::is_elf));
  }
  return result;
}

}  // namespace assertcat

// Applies the link rules of docs/links.md. Links give one file many names, so each real file is
// selected once; every other entry says why it is ignored.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "languages/front_end.h"
#include "support/workers.h"
#include "trees/file_system.h"

namespace assertcat {

enum class Ignored : uint8_t {
  kSecondSymlink,
  kDangling,
  kLoop,
  kDuplicate,
  kSpecialFile,
  kUnreadable,
  kExcluded,
  kOtherType,
};

[[nodiscard]] std::string_view name_of(Ignored reason);

struct WalkEntry {
  std::string path;  // relative to the catalog, as reached through its links
  // Absolute. Where a link was not followed, the place that it names.
  std::string target;
  std::string link;    // what the entry says, if it is a link
  std::string detail;  // kDuplicate: the path that was selected. kUnreadable: the cause
  uint32_t depth = 0;  // how many folders of the walk lie above it
  FileType type = FileType::kRegular;  // of the target; kSymlink where a link was not followed
  std::optional<Ignored> ignored;
  const Language* language = nullptr;
  bool crossed_link = false;  // it is a link that was followed, or lies below one
  bool has_shebang = false;   // looked for only where the name gives no language
  bool is_elf = false;        // likewise

  [[nodiscard]] bool selected() const { return !ignored && type == FileType::kRegular; }
  [[nodiscard]] bool is_top_level() const { return path.find('/') == std::string::npos; }
};

struct Walk {
  std::string catalog;  // its real path
  // With the folders that were entered. In byte order, where a folder's path ends in "/".
  std::vector<WalkEntry> entries;
  std::vector<std::string> elf_files;  // real paths
};

struct WalkOptions {
  enum class Mode {
    kCatalog,
    // A plain listing: no link is followed or listed, paths are absolute, and of the files in no
    // known language only scripts are kept.
    kSources,
  };

  Mode mode = Mode::kCatalog;
  std::vector<std::string> excludes;
  // Real paths of folders to leave out, as the caller has their entries from another walk.
  std::set<std::string_view> walked_folders;
};

// `catalog` is absolute, and a folder or one file. Throws Error if it cannot be opened.
[[nodiscard]] Walk walk(const FileSystem& files, const std::string& catalog,
                        const WalkOptions& options, const Workers& workers);

}  // namespace assertcat

// Finds the modules that Python would import from beside a file, though the catalog does not hold
// them: a linked script's helpers, or the rest of a package. Calls of their wrappers are sites.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include <llvm/ADT/StringMap.h>

#include "languages/python/program/file.h"
#include "trees/file_system.h"

namespace assertcat::python {

class Neighbours {
 public:
  Neighbours(const FileSystem& file_system, std::deque<File>& files, Catalog& catalog);

  // Appends to the files those that `file` may import, once it has been prefiltered.
  void add_imported_by(const File& file);

 private:
  struct Folder {
    bool is_package = false;
    // Modules not yet among the files, and folders, by the hash of the name that imports them.
    std::unordered_multimap<uint32_t, DirectoryEntry> candidates;
  };

  enum class Links { kNone, kMaybe };

  Folder& folder_at(const std::string& path, Links links = Links::kMaybe);
  void add_from(const std::string& path, const File& importer, size_t depth);
  void add_file(const std::string& path);
  void report(const std::string& path, std::error_code error);

  const FileSystem& file_system_;
  Catalog& catalog_;
  std::deque<File>& files_;
  llvm::StringMap<File*> by_real_path_;
  llvm::StringMap<Folder> folders_;
};

}  // namespace assertcat::python

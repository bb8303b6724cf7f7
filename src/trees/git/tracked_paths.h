// The paths in a repository's index. Git tracks them whatever .gitignore says.
//
// The index is read as a file, and `git` is not asked: a checkout is audited without running
// anything, and in any tree.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trees/file_system.h"

namespace assertcat::git {

class TrackedPaths {
 public:
  // Has none if the index is absent or damaged. A sparse one names only what is checked out.
  TrackedPaths(const FileSystem& files, const std::string& top);

  // Whether a real path is a tracked file, or a folder that has one.
  [[nodiscard]] bool has(std::string_view path) const;

 private:
  std::string top_;                 // with its last slash
  std::vector<std::string> paths_;  // below it, in order
};

}  // namespace assertcat::git

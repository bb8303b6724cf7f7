// Follows the imports of a program that is about to be built, until it finds an assertion.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "languages/go/program/modules.h"
#include "languages/go/text/constraints.h"
#include "trees/dockerfile/file_tree.h"

namespace assertcat::go {

struct LinkedSdk {
  bool is_main = false;
  bool is_linked = false;
  bool asserts = false;
  bool declares = false;  // it has a generated catalog, or raw calls
};

// The real paths of the files that a build takes of the package in `folder`, by their names alone.
[[nodiscard]] std::vector<std::string> files_of_package(const FileSystem& files,
                                                        const std::string& folder,
                                                        const Tags& tags);

// A file that a step may have changed is passed over.
[[nodiscard]] LinkedSdk find_linked_sdk(const dockerfile::FileTree& files, Modules& modules,
                                        std::vector<std::string> sources, const Tags& tags);

}  // namespace assertcat::go

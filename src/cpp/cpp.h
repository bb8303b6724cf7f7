#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/catalog.h"
#include "support/workers.h"
#include "trees/file_system.h"

namespace assertcat::cpp {

struct Options {
  // -p: a compile_commands.json or its folder, on the host. Its flags decide.
  std::string compile_commands;
  std::vector<std::string> include_folders;  // -I, absolute in the scanned tree
  std::vector<std::string> defines;          // -D
  std::vector<std::string> undefines;        // -U
  std::string standard;                      // --std; empty for the default, c++20

  // Filled in by the scan, as paths in the scanned tree:
  std::string catalog;                       // its real path
  std::vector<std::string> found_databases;  // each compile_commands.json that the walk passed
  std::vector<SourceFile> other_files;       // of no known language; a command may make one C++
  // Of a file or folder, by its reported path or its real one.
  std::function<bool(std::string_view)> is_excluded;
};

// Throws Error only where `options.compile_commands` or `options.standard` cannot be used.
[[nodiscard]] Catalog extract(const FileSystem& tree, std::span<const SourceFile> sources,
                              const Options& options, Shortcuts shortcuts, const Workers& workers);

}  // namespace assertcat::cpp

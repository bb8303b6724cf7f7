#include "cli/input.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include "fs/disk.h"
#include "fs/path.h"
#include "support/error.h"

namespace assertcat::cli {
namespace {

std::string host_working_directory() {
  llvm::SmallString<256> path;
  if (const std::error_code error = llvm::sys::fs::current_path(path)) {
    throw Error(fmt::format("cannot find the working directory: {}", error.message()));
  }
  return std::string(path);
}

}  // namespace

std::string Tree::absolute(std::string_view path) const {
  return join_path(working_directory, path);
}

void Input::add_tree_options(Usage& usage) {
  usage.options.insert(
      usage.options.end(),
      {
          {"CATALOG", "", fmt::format("A folder or one file (default: {})", kDefaultCatalog),
           &catalog},
          {"--root", "DIR", "Resolve every path and link inside this folder", &root},
      });
}

void Input::add_scan_options(Usage& usage) {
  usage.options.insert(
      usage.options.end(),
      {
          {"-p", "PATH", "C++: a compile_commands.json or its folder; its flags decide",
           &cpp.compile_commands},
          {"-I", "DIR", "C++: search this folder for headers", &cpp.include_folders},
          {"-D", "NAME[=VALUE]", "C++: define a macro", &cpp.defines},
          {"-U", "NAME", "C++: leave a macro undefined", &cpp.undefines},
          {"--std", "STANDARD", "C++: the language standard (default: c++20)", &cpp.standard},
          {"--no-shortcuts", "", "Read everything the slow way; the result is the same",
           &no_shortcuts},
      });
}

std::vector<Tree> Input::open(const Context& /*context*/) const {
  std::vector<Tree> trees;
  const bool rooted = !root.empty();
  trees.push_back({.files = std::make_unique<Disk>(rooted ? root : "/"),
                   .is_whole_system = rooted,
                   .working_directory = rooted ? "/" : host_working_directory()});
  return trees;
}

std::string Input::catalog_in(const Tree& tree) const {
  return tree.absolute(catalog.empty() ? kDefaultCatalog : catalog);
}

ScanOptions Input::scan_options(const Tree& tree, const Context& context) const {
  ScanOptions options{.walk = {.excludes = context.options.excludes},
                      .cpp = cpp,
                      .shortcuts = no_shortcuts ? Shortcuts::kOff : Shortcuts::kOn,
                      .image = tree.image};
  for (std::string& folder : options.cpp.include_folders) folder = tree.absolute(folder);
  return options;
}

}  // namespace assertcat::cli

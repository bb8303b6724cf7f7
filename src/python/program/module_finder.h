// Finds the file that an import means. We cannot know sys.path, so we try the places that Python
// usually has on it, nearest first.
//
// A module is known by its stem: its path without ".py" or "/__init__.py". A file has one for its
// real path and one for each way that links lead to it.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/StringMap.h>

#include "python/program/file.h"

namespace assertcat::python {

class ModuleFinder {
 public:
  explicit ModuleFinder(std::deque<File>& files);

  // The stems that `name`, such as "a.b" or "..c", may mean in `importer`: none for a library that
  // we do not have, and several if nothing tells them apart.
  [[nodiscard]] std::vector<std::string> find(const File& importer, std::string_view name) const;

  // For `from a import b`, where a is only folders, which may be several: "a.b". Else "".
  [[nodiscard]] std::string submodule_named(const File& importer, const Node& import) const;

  // True also for a folder with no __init__.py.
  [[nodiscard]] bool exists(std::string_view stem) const { return modules_.contains(stem); }
  [[nodiscard]] File* file_at(std::string_view stem) const { return modules_.lookup(stem); }

  // True for a copy of the SDK's package, and for what is in it.
  [[nodiscard]] bool is_in_sdk(std::string_view stem) const;

  [[nodiscard]] static std::vector<std::string_view> stems_of(const File& file);

  // The words that an import statement which gives the file must have one of.
  [[nodiscard]] std::set<std::string_view> names_of(const File& file) const;

 private:
  [[nodiscard]] bool is_package(std::string_view folder) const;
  [[nodiscard]] std::vector<std::string> find_relative(const File& importer,
                                                       std::string_view name) const;
  [[nodiscard]] std::vector<std::string> find_anywhere(const std::string& tail) const;

  llvm::StringMap<File*> modules_;                          // null for a folder with no __init__.py
  using NamedStem = std::pair<uint32_t, std::string_view>;  // by the hash of its last part
  std::vector<NamedStem> stems_by_name_;
};

}  // namespace assertcat::python

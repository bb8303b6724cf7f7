// Finds the file that an import means. We cannot know sys.path, so we try the places that Python
// usually has on it, nearest first.
//
// A module is known by its stem: its path without ".py" or "/__init__.py". A file has one for its
// real path and one for each way that links lead to it.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/StringMap.h>

#include "languages/python/program/file.h"

namespace assertcat::python {

class ModuleFinder {
 public:
  // Where an import may lead. With neither, it leads to a library that we do not have.
  struct Found {
    std::vector<std::string_view> stems;  // several if nothing tells them apart
    bool may_be_standard = false;         // the standard library has a module of the name too
  };

  ModuleFinder() = default;
  explicit ModuleFinder(std::deque<File>& files);

  // `name` is as in an import: "a.b" or "..c".
  [[nodiscard]] Found find(const File& importer, std::string_view name) const;

  // The finder's own copy of a stem, also of a folder with no __init__.py; "" if there is none.
  [[nodiscard]] std::string_view known_stem(std::string_view stem) const;
  [[nodiscard]] File* file_at(std::string_view stem) const { return modules_.lookup(stem); }
  [[nodiscard]] std::span<const std::string_view> stems_named(std::string_view last_part) const;

  // True for a copy of the SDK's package, and for what is in it.
  [[nodiscard]] bool is_in_sdk(std::string_view stem) const;

  [[nodiscard]] static std::vector<std::string_view> stems_of(const File& file);

 private:
  [[nodiscard]] bool is_package(std::string_view folder) const;
  [[nodiscard]] std::string_view find_near(
      const File& importer, std::string_view tail, bool is_also_standard,
      llvm::function_ref<bool(std::string_view)> accepts) const;
  [[nodiscard]] Found find_relative(const File& importer, std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> find_anywhere(const std::string& tail) const;

  llvm::StringMap<File*> modules_;  // null for a folder with no __init__.py
  llvm::StringMap<std::vector<std::string_view>> stems_by_name_;
};

}  // namespace assertcat::python

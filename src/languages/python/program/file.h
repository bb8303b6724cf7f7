#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/program/prefilter.h"
#include "languages/python/syntax/module.h"
#include "trees/file_system.h"

namespace assertcat::python {

struct File {
  using Test = llvm::function_ref<bool(const std::string& real_path)>;

  SourceFile source;
  // False for a file that Python would import but the walk did not select. It lends its constants
  // and wrappers, and has no sites of its own.
  bool in_catalog = true;
  bool is_installed = false;             // it lies where packages are installed
  Test judged_elsewhere;                 // as in Sources
  std::vector<std::string> other_paths;  // links by which it can be imported
  Prefiltered prefiltered;
  std::optional<SourceText> text;  // until there is a module
  std::unique_ptr<Module> module;  // null while it is not needed

  [[nodiscard]] bool is_judged_elsewhere() const {
    return judged_elsewhere && judged_elsewhere(source.real_path);
  }
};

[[nodiscard]] inline Observation failed_read(const std::string& path, std::error_code error) {
  return {
      {.file = path}, Observation::Type::kUnreadable, describe_read_error(error, kMaxFileBytes)};
}

}  // namespace assertcat::python

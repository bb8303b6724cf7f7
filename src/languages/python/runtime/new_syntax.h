#pragma once

#include <optional>
#include <string_view>

#include <llvm/Support/VersionTuple.h>

#include "languages/python/syntax/module.h"

namespace assertcat::python {

struct NewSyntax {
  size_t offset = 0;
  std::string_view name;  // as in "a `match` statement"
  llvm::VersionTuple since;
};

// The first use of the newest syntax in the module, if `python` is too old for it.
[[nodiscard]] std::optional<NewSyntax> find_new_syntax(Module& module, llvm::VersionTuple python);

}  // namespace assertcat::python

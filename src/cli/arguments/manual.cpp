#include "cli/arguments/manual.h"

#include <llvm/ADT/StringExtras.h>

namespace assertcat::cli {

std::vector<std::string_view> spellings_of(const Option& option) {
  llvm::SmallVector<llvm::StringRef> names;
  llvm::StringRef(option.names).split(names, ',');
  return {names.begin(), names.end()};
}

std::string value_label(const Option& option) {
  return option.choices.empty() ? option.value_name : llvm::join(option.choices, "|");
}

}  // namespace assertcat::cli

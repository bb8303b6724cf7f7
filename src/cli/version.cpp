#include "cli/version.h"

#include <fmt/core.h>
#include <llvm/Config/llvm-config.h>

namespace assertcat::cli {

std::string_view version() { return ASSERTCAT_VERSION; }

std::string version_text() {
  return fmt::format("assertcat {}\nClang {}\ntree-sitter-python {}\n", version(),
                     LLVM_VERSION_STRING, GRAMMAR_VERSION);
}

}  // namespace assertcat::cli

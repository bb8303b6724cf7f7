#pragma once

#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "languages/bytecode/budget.h"
#include "model/catalog.h"
#include "trees/file_system.h"

namespace assertcat::bytecode {

// Reads the file and gives it to `scan`. A file that cannot be read, or for which `scan` throws
// Unreadable or OverBudget, becomes one observation. Of many damaged parts only a few are named.
[[nodiscard]] Catalog scan_file(const FileSystem& files, const SourceFile& source,
                                llvm::function_ref<Catalog(std::string_view bytes, Budget&)> scan);

}  // namespace assertcat::bytecode

// A header that first includes all that it uses means the same in every unit with the same flags.
// This finds what else can influence one.
#pragma once

#include <vector>

#include <llvm/ADT/DenseMap.h>

#include "languages/cpp/index/project.h"

namespace assertcat::cpp {

// For each examined file, the files that may change its sites in a unit that includes them. It is
// among its own if any unit may.
using Influences = llvm::DenseMap<const File*, std::vector<const File*>>;

[[nodiscard]] Influences find_influences(const Project& project);

}  // namespace assertcat::cpp

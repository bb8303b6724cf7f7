// The SDK's source generator adds a method that declares each call with its place in the source.
// That is the only record of files and lines in an assembly.
#pragma once

#include <vector>

#include "model/catalog.h"

namespace assertcat::dotnet {

// Gives one site for each declaration, and for each call that none covers. A declaration stays even
// if the compiler dropped its call, because the assembly makes it whenever it is loaded.
[[nodiscard]] std::vector<Site> merge_declarations(std::vector<Site> calls,
                                                   std::vector<Site> declarations);

}  // namespace assertcat::dotnet

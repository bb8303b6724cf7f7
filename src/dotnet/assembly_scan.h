#pragma once

#include <string_view>

#include "bytecode/budget.h"
#include "model/catalog.h"

namespace assertcat::dotnet {

// Finds a managed file's uses of the SDK. Throws bytecode::Unreadable.
[[nodiscard]] Catalog scan_assembly(const SourceFile& source, std::string_view bytes,
                                    bytecode::Budget& budget);

}  // namespace assertcat::dotnet

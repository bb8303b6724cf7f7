#pragma once

#include <string_view>

#include "languages/bytecode/budget.h"
#include "languages/bytecode/recorder.h"
#include "languages/dotnet/dotnet.h"
#include "model/catalog.h"

namespace assertcat::dotnet {

inline constexpr bytecode::Sdk kSdk{kLanguage.spellings, "Raw",
                                    R"("always", "sometimes" or "reachability" for assertType)",
                                    "const field"};

// Finds a managed file's uses of the SDK. Throws bytecode::Unreadable.
[[nodiscard]] Catalog scan_assembly(const SourceFile& source, std::string_view bytes,
                                    bytecode::Budget& budget);

}  // namespace assertcat::dotnet

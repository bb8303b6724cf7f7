#pragma once

#include "languages/bytecode/budget.h"
#include "languages/bytecode/code.h"
#include "languages/dotnet/metadata.h"
#include "languages/dotnet/pe_file.h"

namespace assertcat::dotnet {

// Translates a MethodDef's instructions (ECMA-335 III); one that has none gives no steps. Callees,
// texts and what is mentioned are tokens. Throws bytecode::Unreadable.
[[nodiscard]] bytecode::Code lower(const PeFile& file, const Metadata& metadata, Token method,
                                   bytecode::Budget& budget);

}  // namespace assertcat::dotnet

#pragma once

#include "bytecode/budget.h"
#include "bytecode/code.h"
#include "dotnet/metadata.h"
#include "dotnet/pe_file.h"

namespace assertcat::dotnet {

// Translates a MethodDef's instructions (ECMA-335 III); one that has none gives no steps. Callees,
// texts and what is mentioned are tokens. Throws bytecode::Unreadable.
[[nodiscard]] bytecode::Code lower(const PeFile& file, const Metadata& metadata, Token method,
                                   bytecode::Budget& budget);

}  // namespace assertcat::dotnet

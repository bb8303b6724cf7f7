#pragma once

#include "programs/elf_file.h"
#include "programs/facts.h"

namespace assertcat::programs {

// What the SDKs and the platform's instrumentors leave in a program, stripped or not.
[[nodiscard]] SdkTraces find_sdk_traces(ElfFile& program);

// Whether any of the texts is among its constants.
[[nodiscard]] bool has_any_constant(ElfFile& program, const std::set<std::string>& texts);

}  // namespace assertcat::programs

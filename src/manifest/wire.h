// Declarations as an SDK logs them, for programs that have no SDK to load a manifest.
#pragma once

#include <span>
#include <string>

#include "manifest/manifest.h"

namespace assertcat {

// A line for each assertion, followed by one for its guidance if it has any.
[[nodiscard]] std::string format_wire_records(std::span<const Declaration> declarations);

}  // namespace assertcat

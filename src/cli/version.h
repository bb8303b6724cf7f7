#pragma once

#include <string>
#include <string_view>

namespace assertcat::cli {

[[nodiscard]] std::string_view version();

// With the versions of the parsers, which decide what syntax is understood.
[[nodiscard]] std::string version_text();

}  // namespace assertcat::cli

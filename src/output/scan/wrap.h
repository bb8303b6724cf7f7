#pragma once

#include <string>
#include <string_view>

namespace assertcat {

// Breaks text at spaces into lines that fit a terminal. The caller has written `indent` columns of
// the first line; the others are indented as far. It ends with a newline.
[[nodiscard]] std::string wrap(std::string_view text, size_t indent = 0);

}  // namespace assertcat

// Small pieces of HTML that several parts of the page use. Each escapes what it is given.
#pragma once

#include <string>
#include <string_view>

namespace assertcat::report {

// Text of the user's, which the search reads and whose direction ends with it. Lines stay lines.
[[nodiscard]] std::string user_text(std::string_view text);

// A shell command, with a button that copies it.
[[nodiscard]] std::string copyable(std::string_view command);

}  // namespace assertcat::report

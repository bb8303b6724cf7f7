#pragma once

#include <string>
#include <string_view>

namespace assertcat::report {

// One word of a shell command. Reports escape control characters, which would change a command that
// is pasted from one, so a word that has any is made by printf.
[[nodiscard]] std::string pastable_word(std::string_view text);

}  // namespace assertcat::report

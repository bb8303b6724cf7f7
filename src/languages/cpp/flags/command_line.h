// Splits the commands of a compilation database, and their response files, into words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assertcat::cpp {

enum class Quoting {
  kShell,         // POSIX quotes, with no expansion
  kResponseFile,  // as GCC and Clang read one: a backslash escapes even in single quotes
  kWindows,
};

[[nodiscard]] std::vector<std::string> split_words(std::string_view line, Quoting quoting);

}  // namespace assertcat::cpp

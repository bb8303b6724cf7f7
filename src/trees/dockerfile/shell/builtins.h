// The shell's commands that only compute.
#pragma once

#include <optional>
#include <string>

#include "trees/dockerfile/process.h"

namespace assertcat::dockerfile {

// What echo, printf, pwd, basename, dirname or mktemp prints. None for any other program.
[[nodiscard]] std::optional<std::string> output_of(const Process& process);

// The result of `test` with these operands, if it can be known.
[[nodiscard]] std::optional<bool> evaluate_test(const Process& process, Words operands);

// Drops the words at the start that only run the rest, such as `env` and `sudo`. Their NAME=VALUE
// words go into `variables`.
[[nodiscard]] Words without_wrappers(Words words, Variables& variables);

// Bash's a{b,c}, in a word that still has its quotes.
[[nodiscard]] std::vector<std::string> expand_braces(const std::string& word);

}  // namespace assertcat::dockerfile

// The errors for words that the command line has no place for, with what may have been meant.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.h"

namespace assertcat::cli {

[[nodiscard]] std::string describe_unknown_command(std::string_view word,
                                                   std::span<const Usage> usages);

// `extras` is not empty, and `command` is the name of one of `usages`.
[[nodiscard]] std::string describe_extra_arguments(std::span<const std::string> extras,
                                                   std::string_view command,
                                                   std::span<const Usage> usages);

}  // namespace assertcat::cli

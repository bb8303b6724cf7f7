#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace assertcat::cli {

// Fills in `common` and the chosen command's options, from the arguments and assertcat.toml, and
// gives that command. Gives null after printing the help or the version to `out`. Throws Error for
// arguments or settings that make no sense.
[[nodiscard]] Command* parse_arguments(std::span<const char* const> arguments,
                                       std::span<const std::unique_ptr<Command>> commands,
                                       CommonOptions& common, llvm::raw_ostream& out);

}  // namespace assertcat::cli

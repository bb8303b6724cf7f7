#pragma once

#include <span>
#include <string>

#include "cli/command.h"
#include "cli/scan/input.h"

namespace assertcat::cli {

// Fills in `common` and the chosen command's options, from the arguments and assertcat.toml, and
// gives that command. Gives null after printing the help or the version to `out`. Throws Error for
// arguments or settings that make no sense.
[[nodiscard]] Command* parse_arguments(std::span<const char* const> arguments,
                                       std::span<const std::unique_ptr<Command>> commands,
                                       CommonOptions& common, llvm::raw_ostream& out);

// Replaces the settings that assertcat.toml gave with those that it gives in another state of the
// host's files. Only for a command whose settings are all empty by default. Throws Error.
void configure_again(const Usage& usage, const Tree& host, CommonOptions& common);

}  // namespace assertcat::cli

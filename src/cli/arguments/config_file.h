// assertcat.toml. An option that names a `setting` can be set there.
#pragma once

#include <span>
#include <string>

#include "cli/command.h"
#include "trees/file_system.h"

namespace assertcat::cli {

// The file in `scanned_folder`, if that is given and has one. Else the one in the working directory
// or above it, as far up as the root of its Git repository. "" if there is none.
[[nodiscard]] std::string find_config_file(const FileSystem& host,
                                           const std::string& scanned_folder);

// Sets each of `options` that the file has a value for. `known` holds the options of all commands,
// as they share one file. Throws Error, naming the line, for anything that is not understood.
void apply_config_file(const std::string& path, const std::string& text,
                       std::span<const Option> options, std::span<const Option> known);

}  // namespace assertcat::cli

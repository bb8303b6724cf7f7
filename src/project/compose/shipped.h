// Tells the compose files that the platform runs from those for development or production.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "project/compose/model.h"
#include "trees/file_system.h"

namespace assertcat::compose {

// Reads the compose files that concern Antithesis. `paths` are all the regular files of the
// checkout at `root`. As on the platform, no override file is merged in. An unset variable or a
// missing file is dropped if a script of the checkout may supply it.
[[nodiscard]] std::vector<System> read_shipped(const FileSystem& files, const std::string& root,
                                               std::span<const std::string> paths);

// False if it waits for a profile that `.env` does not turn on.
[[nodiscard]] bool is_started(const System& system, const Service& service);

}  // namespace assertcat::compose

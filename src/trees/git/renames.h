#pragma once

#include <optional>
#include <string>

#include "trees/git/repository.h"

namespace assertcat::git {

// The file or folder that became `path`, which `before` lacks. It is gone, and had the same file,
// or at least half of the names that the folder has now.
[[nodiscard]] std::optional<std::string> earlier_name(const std::string& path,
                                                      const Entries& before, const Entries& now);

}  // namespace assertcat::git

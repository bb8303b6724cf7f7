// Most projects include the SDK only in a special build. This finds the macros that make that
// build, by trying those that the conditions around the SDK's header test.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "languages/cpp/schedule/configurations.h"

namespace assertcat::cpp {

// Never one that the user's own -D or -U names. Says in `notes` what it chose.
[[nodiscard]] std::vector<MacroFlag> find_switches(const Project& project,
                                                   std::span<const Command> commands,
                                                   Configurations& configurations,
                                                   std::vector<std::string>& notes);

}  // namespace assertcat::cpp

// Chooses the units and their order. What a compiler is surest to see is read first, so that each
// file is reported from its best context.
#pragma once

#include <span>
#include <vector>

#include "languages/cpp/schedule/configurations.h"

namespace assertcat::cpp {

// How the project is built, as far as is known.
struct Build {
  std::span<const Command> commands;
  bool commands_decide = false;  // the user gave them
  std::span<const MacroFlag> switches;
};

[[nodiscard]] std::vector<Reading> read_in_rounds(const Project& project, const Build& build,
                                                  Configurations& configurations,
                                                  Shortcuts shortcuts, const Workers& workers);

}  // namespace assertcat::cpp

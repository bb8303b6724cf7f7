// Learns whether each test command would start.
#pragma once

#include "project/project.h"

namespace assertcat {

// Fills in `commands` from `templates`, and drops what the user excluded from those. `system` is
// the listing of a whole tree, if there is one.
void add_commands(const Walk& system, Project& found);

}  // namespace assertcat

// What a service names and the system lacks. On a developer's machine an override file or a profile
// may supply it, and the platform has neither.
#pragma once

#include "project/compose/model.h"
#include "project/compose/scripts.h"

namespace assertcat::compose {

// A part may name what only the file that includes or extends it has.
enum class Role { kWhole, kPart };

// Adds a fault for each, unless a script may supply it.
void add_broken_references(const FileSystem& files, const Scripts& scripts, Role role,
                           System& system);

}  // namespace assertcat::compose

// Programs that share one cause share one finding.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <llvm/ADT/STLExtras.h>

#include "project/project.h"

namespace assertcat::audit {

using ProgramGroup = std::vector<const ProgramFacts*>;
using ProgramGroups = std::map<std::string, ProgramGroup>;

// "a", "a and b", or "a, b, c and 2 more".
[[nodiscard]] std::string names_of(const ProgramGroup& group);
// The name of each.
[[nodiscard]] std::vector<std::string> subjects_of(const ProgramGroup& group);

// Nothing more need then be said of its programs.
[[nodiscard]] bool is_for_another_platform(const Project& project);

}  // namespace assertcat::audit

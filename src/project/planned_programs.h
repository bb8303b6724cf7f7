#pragma once

#include "project/project.h"

namespace assertcat {

// For a plan: drops what was said of its programs for lack of the base image's files, and adds the
// programs that its steps build.
void add_planned_programs(const Walk& system, const Workers& workers, Project& found);

}  // namespace assertcat

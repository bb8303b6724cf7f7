// Finds the manifests in an image, and whether it registers one.
#pragma once

#include "project/project.h"

namespace assertcat {

// Fills in `manifests` and `registration`. `system` is the listing of the whole tree.
void add_manifests(const Walk& system, Project& found);

}  // namespace assertcat

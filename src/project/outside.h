// Finds the assertions that the catalog does not reach.
#pragma once

#include "project/project.h"

namespace assertcat {

// The folders and sources of the whole tree, by real path, without what the user excluded.
[[nodiscard]] Walk list_system(const Scope& scope, const Walk& catalog, const Workers& workers);

// Looks behind ignored links, in the templates, and in `system`, the listing of a whole tree if
// there is one. Fills in `ignored_links`, `excluded`, `outside` and the commands' `setup_calls`.
void add_outside(const Walk& system, const Workers& workers, Project& found);

}  // namespace assertcat

// The one way to learn what a tree holds, for `list`, `build`, `audit` and `run`.
#pragma once

#include "project/project.h"

namespace assertcat {

// Throws Error if a template folder cannot be opened, or the catalog where it must exist, or if a
// read fails by a fault of the machine.
[[nodiscard]] Project analyze(Scope scope, const Workers& workers);

// Finds again what depends on `scope.config`, after that has been changed in a whole system.
void reanalyze_start(const Workers& workers, Project& found);

}  // namespace assertcat

#pragma once

#include "project/project.h"

namespace assertcat {

// Needs the commands and the manifests. `files` is the tree itself, which may give parts of files.
// A program that cannot be read is added to `unreadable_outside`.
void add_programs(const FileSystem& files, const Walk& system, const Workers& workers,
                  Project& found);

}  // namespace assertcat

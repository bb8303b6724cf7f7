// Follows what a RUN step does to its stage. Nothing is ever run.
//
// The build is taken to succeed, so `a && b` runs b. What stands under a condition that cannot be
// decided may or may not have happened.
#pragma once

#include <string>

#include "trees/dockerfile/process.h"

namespace assertcat::dockerfile {

// Both throw Fault past a limit.
void follow_command(Workspace& stage, Words arguments, Variables variables, std::string folder);
// For a here-document that starts with #!.
void follow_script(Workspace& stage, const std::string& text, Variables variables,
                   std::string folder);

}  // namespace assertcat::dockerfile

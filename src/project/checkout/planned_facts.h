#pragma once

#include "project/project.h"

namespace assertcat {

// A plan lacks its base image's files, and reads as empty what a step makes. This takes back the
// facts that were drawn from that: about interpreters, manifests and `register`.
void correct_for_unknowns(Project& project);

}  // namespace assertcat

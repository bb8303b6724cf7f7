#pragma once

#include <span>

#include "languages/python/program/project.h"

namespace assertcat::python {

// Goes from each call of the SDK in these modules outwards, through wrappers, to the calls that
// supply its message.
[[nodiscard]] Catalog find_sites(Project& project, std::span<Module* const> modules);

}  // namespace assertcat::python

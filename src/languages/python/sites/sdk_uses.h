#pragma once

#include "languages/python/sites/uses.h"

namespace assertcat::python {

// The calls that may be of one of the SDK's assertions, starting from each place where these
// modules get hold of one.
[[nodiscard]] Uses find_assertion_uses(Resolver& resolver, Memory& memory,
                                       std::span<Module* const> modules);

[[nodiscard]] Nodes find_setup_complete(Resolver& resolver, Module& module);

}  // namespace assertcat::python

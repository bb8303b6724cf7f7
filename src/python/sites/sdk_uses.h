#pragma once

#include "python/sites/uses.h"

namespace assertcat::python {

// Has `finder` look at each place where the module may get hold of one of the SDK's assertions.
// Gives the places where the SDK's module itself is passed on as a value.
[[nodiscard]] std::vector<const Node*> look_for_assertions(Module& module, Evaluator& evaluator,
                                                           UseFinder& finder);

[[nodiscard]] std::vector<const Node*> find_setup_complete(Module& module, Evaluator& evaluator);

}  // namespace assertcat::python

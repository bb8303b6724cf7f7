#pragma once

#include <optional>

#include "languages/python_runtime.h"
#include "trees/dockerfile/plan.h"

namespace assertcat::python {

struct PlannedInterpreter {
  Interpreter interpreter;
  std::vector<std::string> commands;  // the names and paths that start it
};

// What `python3` would start in the planned image; nothing if that cannot be known. Adds the SDK to
// `places` if a step installs one version of it. The code is in python/runtime.
[[nodiscard]] std::optional<PlannedInterpreter> plan_interpreter(const dockerfile::Plan& plan,
                                                                 SdkPlaces& places);

}  // namespace assertcat::python

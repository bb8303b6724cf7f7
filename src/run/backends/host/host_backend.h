// Runs commands and services as processes of this machine.
#pragma once

#include <memory>

#include "run/backends/host/controller.h"
#include "run/engine/backend.h"
#include "run/record/run_folder.h"

namespace assertcat::run {

// For one timeline, in the controller. Throws Error.
[[nodiscard]] std::unique_ptr<Backend> make_host_backend(const Settings& settings,
                                                         const RunFolder& folder, uint64_t timeline,
                                                         const Runner& runner);

}  // namespace assertcat::run

// Runs commands and services as processes of this machine.
#pragma once

#include <memory>

#include "run/backends/context.h"

namespace assertcat::run {

// Throws Error.
[[nodiscard]] std::unique_ptr<Backend> make_host_backend(const TimelineContext& context);

}  // namespace assertcat::run

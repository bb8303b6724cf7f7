// Runs the services of a compose file as containers, and each command in the container that has it.
#pragma once

#include <memory>

#include "run/backends/context.h"

namespace assertcat::run::compose {

class Session;

// For one timeline, once the session's helper runs. Throws Error.
[[nodiscard]] std::unique_ptr<Backend> make_backend(const Session& session,
                                                    const TimelineContext& context);

}  // namespace assertcat::run::compose

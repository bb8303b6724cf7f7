#pragma once

#include "run/run.h"

namespace assertcat::run {

// Runs each timeline in a process of its own, several at a time, and leaves none. Gives what broke
// the run off, or "".
[[nodiscard]] std::string control_timelines(const Job& job, const Parent& parent);

}  // namespace assertcat::run

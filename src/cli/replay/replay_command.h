#pragma once

#include "cli/command.h"

namespace assertcat::cli {

// For an error that no commit is to blame for. It ends a bisection, which would take 2 for "bad".
[[nodiscard]] ExitCode replay_error_code(const Environment& environment);

}  // namespace assertcat::cli

// Which faults a run has: those that the options ask for, of those that can work here.
#pragma once

#include "cli/run/run_options.h"

namespace assertcat::cli {

// Fills in the faults of `options.settings`, whose services are known by now. Throws Error.
void choose_faults(RunOptions& options, const Context& context);

}  // namespace assertcat::cli

#pragma once

#include "run/run.h"

namespace assertcat::run {

// The work of a timeline's process: runs it, completes its folder, and tells the controller how it
// went. `settings` replace the job's. Throws Error.
void run_and_record(const Job& job, const Settings& settings, uint64_t number,
                    const Parent& parent);

}  // namespace assertcat::run

// Carries out one timeline: joins the scheduler and the fault planner to a backend.
#pragma once

#include <string>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "run/engine/backend.h"
#include "run/plan/plan.h"

namespace assertcat::run {

using ShowProgress = llvm::function_ref<void(const std::string&)>;

// However this ends, no process is left and `record` says what happened. Gives what later timelines
// should wait for. Throws Error.
[[nodiscard]] Ready run_timeline(const Settings& settings, const Plan& plan, Backend& backend,
                                 report::TimelineRecord& record, ShowProgress show_progress);

}  // namespace assertcat::run

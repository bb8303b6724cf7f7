// Turns the record of a timeline into a plan for the templates and services as they are now.
#pragma once

#include <set>
#include <string>

#include "run/plan/plan.h"

namespace assertcat::run {

// What places the faults. With kClock the seed starts the commands, as in any run.
enum class Timing { kProgress, kClock };

struct ReplayPlan {
  Plan plan;
  std::set<std::string> missing_commands;  // that the timeline ran
};

// `number` is the one that the seed's choices followed from. `failure_time` is on the timeline's
// clock, or kNever. Throws Error if the template, or what a fault struck, is gone.
[[nodiscard]] ReplayPlan plan_replay(const Settings& settings, const report::TimelineRecord& record,
                                     uint64_t number, Seconds failure_time, Timing timing);

}  // namespace assertcat::run

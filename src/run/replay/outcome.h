// Whether a replay brought back the failure of its original.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/report.h"
#include "run/plan/plan.h"

namespace assertcat::run {

// The properties that the timeline failed: assertions first, and then by time. Throws Error.
[[nodiscard]] std::vector<report::Property> failures_of(const report::RunRecord& run,
                                                        const report::TimelineRecord& timeline,
                                                        const Workers& workers);

// Whether the replay lacks a fault or a start that was due by `until`, on the clock of the faults.
[[nodiscard]] bool left_out_some(const Plan& plan, const report::TimelineRecord& replay,
                                 Seconds until);

struct Outcome {
  std::vector<report::Property> failures;  // those that came back
  std::vector<std::string> other_failures;
  std::string obstacle;  // with no failure: why that does not show that it is mended, or ""
};

// With nothing `sought`, any failure counts. Throws Error.
[[nodiscard]] Outcome judge_replay(const report::RunRecord& run,
                                   const report::TimelineRecord& replay,
                                   const report::TimelineRecord& original,
                                   std::span<const report::Property> sought,
                                   const Workers& workers);

}  // namespace assertcat::run

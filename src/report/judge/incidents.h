// Says of a failure in a run which timelines it struck, and what led up to the first.
#pragma once

#include <span>

#include "report/judge/judgement.h"

namespace assertcat::report {

struct TimelineInRuns {
  std::span<const RunRecord> runs;
  const RunRecord& run;
  const TimelineRecord& timeline;
};

// Call it in the order of the runs and their timelines.
void add_incident(Property& property, const TimelineInRuns& place, double time,
                  const std::string& source);

// For the assertions that a hit failed.
void add_violations(std::span<Property> assertions, std::span<const RunRecord> runs);

}  // namespace assertcat::report

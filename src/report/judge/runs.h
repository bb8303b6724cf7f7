// What runs recorded beside the logs. Several runs are judged as shards of one test.
#pragma once

#include <span>

#include "report/judge/judgement.h"
#include "report/log/run_record.h"

namespace assertcat::report {

// The `assertions` with what the runs say of their failures, then the properties that the platform
// adds to every test.
[[nodiscard]] Judgement judge_runs(std::span<const RunRecord> runs,
                                   std::vector<Property> assertions);

}  // namespace assertcat::report

// What could not be read of the logs, and what the SDKs complained of.
#pragma once

#include "report/judge/judgement.h"
#include "report/log/sources.h"
#include "report/log/tally.h"

namespace assertcat::report {

// Throws Error for a log that holds no SDK record, unless it is a run's.
[[nodiscard]] Judgement judge_logs(const Tally& tally, std::span<const Log> logs);

}  // namespace assertcat::report

// The verdicts of the user's assertions.
#pragma once

#include "report/judge/judgement.h"
#include "report/log/sources.h"
#include "report/log/tally.h"

namespace assertcat::report {

// A property for each message that is declared or logged, in no order. Where a message has several
// kinds, each is judged on its own hits, and all must pass.
[[nodiscard]] std::vector<Property> judge_assertions(const Tally& tally, const Sources& sources);

}  // namespace assertcat::report

// The verdicts of the user's assertions.
#pragma once

#include "report/judge/judgement.h"
#include "report/log/sources.h"
#include "report/log/tally.h"

namespace assertcat::report {

// A property for each message that is declared or logged, in no order. Where a message has several
// kinds, each is judged on its own hits, and all must pass. It uses the tally's shards up.
[[nodiscard]] std::vector<Property> judge_assertions(Tally& tally, const Sources& sources,
                                                     const Workers& workers);

}  // namespace assertcat::report

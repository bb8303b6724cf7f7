#pragma once

#include "report/judge/judgement.h"
#include "report/log/sources.h"

namespace assertcat::report {

// Excuses what was never reached or never true, by the user's waivers and those that the manifests
// recorded. A violation still fails.
void apply_waivers(const Sources& sources, Judgement& judged);

}  // namespace assertcat::report

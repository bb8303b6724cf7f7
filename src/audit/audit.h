// An audit has three steps: survey each tree, apply the rules to those facts, and then read the
// lines that the findings point to.
#pragma once

#include <span>

#include "audit/rule.h"
#include "audit/survey.h"

namespace assertcat::audit {

// Gives the findings by rule and then by place, with their excerpts, and without those that a
// comment silences. `subjects` are the trees of `facts.surveys`, in the same order.
[[nodiscard]] Findings apply_rules(const Rules& rules, const Facts& facts,
                                   std::span<const Subject> subjects, const Workers& workers);

}  // namespace assertcat::audit

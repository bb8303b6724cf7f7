// An audit applies the rules to the facts. Two passes then read the sources that the findings point
// to: one for the comments that suppress them, and one for their excerpts.
#pragma once

#include "audit/rule.h"

namespace assertcat::audit {

// Gives the findings by rule and then by place. Throws Error if a read fails by a fault of the
// machine.
[[nodiscard]] Findings apply_rules(const Rules& rules, const Facts& facts, const Workers& workers);

// The two halves of apply_rules(), for a caller that sifts the findings in between.
[[nodiscard]] Findings check_rules(const Rules& rules, const Facts& facts);
[[nodiscard]] Findings complete_findings(Findings findings, const Rules& rules, const Facts& facts,
                                         const Workers& workers);

// For showing them. It comes last, so that a comment on one call silences no other.
void merge_those_with_one_culprit(Findings& findings);

}  // namespace assertcat::audit

// Applies the rules to each system of a checkout by itself, and gives what holds whatever the
// unknown parts of its plans are, each once, at the place that the user would edit.
#pragma once

#include "audit/rule.h"
#include "project/checkout/checkout.h"

namespace assertcat::audit {

// As apply_rules(), for a checkout that describes images. `whole` has its `sources`, and the
// baseline.
[[nodiscard]] Findings audit_checkout(const Rules& rules, const Checkout& checkout,
                                      const Facts& whole, const Workers& workers);

}  // namespace assertcat::audit

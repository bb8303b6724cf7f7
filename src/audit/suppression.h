// Comments of the form `assertcat: ignore[RULE, ...]`.
#pragma once

#include "audit/facts.h"
#include "audit/finding.h"

namespace assertcat::audit {

// Removes the findings that a comment suppresses, and gives one for each rule that a comment names
// and that does not exist.
[[nodiscard]] Findings suppress(Findings& findings, const Facts& facts, const Workers& workers);

}  // namespace assertcat::audit

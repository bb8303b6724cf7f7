#pragma once

#include "audit/facts.h"
#include "audit/finding.h"

namespace assertcat::audit {

// Completes each place: its lines of source, its real path, and its path as it is shown.
void add_excerpts(Findings& findings, const Facts& facts, const Workers& workers);

}  // namespace assertcat::audit

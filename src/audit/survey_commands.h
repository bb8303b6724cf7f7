// Learns whether each test command would start.
#pragma once

#include "audit/survey.h"

namespace assertcat::audit {

// Fills in `commands` from `templates`, and drops what the user excluded from those. `system` is
// the listing of a whole tree, if there is one.
void survey_commands(const Subject& subject, const Walk& system, Survey& found);

}  // namespace assertcat::audit

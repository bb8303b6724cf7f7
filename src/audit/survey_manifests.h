// Finds the manifests in an image, and follows its environment as the Python SDK would.
#pragma once

#include "audit/survey.h"

namespace assertcat::audit {

// Fills in `manifests` and `variable`. `system` is the listing of the whole tree.
void survey_manifests(const Subject& subject, const Walk& system, Survey& found);

}  // namespace assertcat::audit

// Finds the manifests in an image, and whether it registers one.
#pragma once

#include "audit/survey.h"

namespace assertcat::audit {

// Fills in `manifests` and `registration`. `system` is the listing of the whole tree.
void survey_manifests(const Subject& subject, const Walk& system, Survey& found);

}  // namespace assertcat::audit

#pragma once

#include "languages/front_end.h"

namespace assertcat::python {

extern const Language kLanguage;

}  // namespace assertcat::python

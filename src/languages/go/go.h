#pragma once

#include "languages/front_end.h"

namespace assertcat::go {

extern const Language kLanguage;

}  // namespace assertcat::go

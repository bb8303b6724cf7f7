#pragma once

#include "languages/front_end.h"

namespace assertcat::rust {

extern const Language kLanguage;

}  // namespace assertcat::rust

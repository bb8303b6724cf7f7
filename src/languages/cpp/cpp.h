#pragma once

#include "languages/front_end.h"

namespace assertcat::cpp {

extern const Language kLanguage;

}  // namespace assertcat::cpp

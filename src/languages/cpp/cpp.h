#pragma once

#include "languages/front_end.h"

namespace assertcat::cpp {

// One front end reads both in one pass, since they share headers.
extern const Language kLanguage;
extern const Language kCLanguage;

}  // namespace assertcat::cpp

#pragma once

#include "languages/front_end.h"

namespace assertcat::java {

extern const Language kLanguage;

}  // namespace assertcat::java

#pragma once

#include "languages/front_end.h"

namespace assertcat::dotnet {

extern const Language kLanguage;

}  // namespace assertcat::dotnet

// An installed library may use the SDK's macros, or wrap another header's wrappers, without
// including either. Such a header is read as the project's own.
#pragma once

#include "languages/cpp/index/macro_index.h"
#include "languages/cpp/index/prefilter.h"

namespace assertcat::cpp {

// Takes `system` from each header that asserts or defines a macro by one that does, and from the
// headers that lead to it. If there was any, `macros` is out of date.
[[nodiscard]] bool adopt_system_wrappers(Prefiltered& prefiltered, const MacroIndex& macros);

}  // namespace assertcat::cpp

// What the smallest public images are known not to hold.
#pragma once

#include <string>
#include <string_view>

#include "trees/dockerfile/plan.h"

namespace assertcat::dockerfile {

// Whether it is certain that the image has no such interpreter or loader: its base has none, and
// no step can have added it. `program` is an absolute path, or a name to search `search_path` for.
[[nodiscard]] bool surely_lacks(const Plan& plan, const std::string& program,
                                std::string_view search_path = {});

// The loader that programs get which the image's own C compiler links. Empty if it is not known.
[[nodiscard]] std::string loader_of(const BaseImage& image);

}  // namespace assertcat::dockerfile

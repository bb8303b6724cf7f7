#pragma once

#include <span>

#include "trees/image/description.h"
#include "trees/image/image.h"

namespace assertcat::image {

// The one image that the request names. Throws Error, listing the choices, if it fits none or
// several.
[[nodiscard]] const Description& choose(std::span<const Description> images,
                                        const Request& request);

}  // namespace assertcat::image

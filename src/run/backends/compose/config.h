// Reading what `compose config` prints, and writing a file that Compose reads back the same.
#pragma once

#include <span>
#include <string>

#include "run/backends/compose/tools.h"

namespace assertcat::run::compose {

// Has a "name", and only the services whose profiles are on, with their volumes in the long form.
// "$" stands for itself. Throws Error.
[[nodiscard]] json read_config(const Tools& tools, std::span<const std::string> files);

[[nodiscard]] std::string config_text(json config);

}  // namespace assertcat::run::compose

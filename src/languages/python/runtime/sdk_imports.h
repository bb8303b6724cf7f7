// Judges an import from the SDK by what its releases have, and by the copies in the tree.
#pragma once

#include <optional>
#include <string_view>

#include "languages/python_runtime.h"

namespace assertcat::python {

// `name` is empty for `import MODULE`. The fault has no location yet.
[[nodiscard]] std::optional<RuntimeFault> judge_import(const FileSystem& files,
                                                       const SdkPlaces& places,
                                                       std::string_view module,
                                                       std::string_view name);

// For one of `places.folders`. A folder that only shares the name, as /opt/antithesis, is no copy.
[[nodiscard]] bool holds_sdk(const FileSystem& files, const std::string& folder,
                             const SdkPlaces& places);

// True for the package itself and for its public modules.
[[nodiscard]] bool is_released_module(std::string_view module);

}  // namespace assertcat::python

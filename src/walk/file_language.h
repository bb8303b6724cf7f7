// Which front end a file is for.
#pragma once

#include <optional>
#include <string_view>

#include "model/sdk.h"

namespace assertcat {

[[nodiscard]] std::optional<Language> language_by_name(std::string_view path);

// False where the name alone rules a script out, which spares opening most files.
[[nodiscard]] bool may_be_script(std::string_view path);

// Judges by the shebang. A BOM or a backslash before its "!" keeps the script from starting, but
// not from being Python.
[[nodiscard]] bool is_python_script(std::string_view head);

}  // namespace assertcat

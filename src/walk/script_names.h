#pragma once

#include <string_view>

namespace assertcat {

// False where the name alone rules a script out, which spares opening most files.
[[nodiscard]] bool may_be_script(std::string_view path);

}  // namespace assertcat

#pragma once

#include <span>
#include <string_view>

#include "languages/front_end.h"

namespace assertcat {

[[nodiscard]] std::span<const Language* const> all_languages();

// Both give null for a file of no language.
[[nodiscard]] const Language* language_by_name(std::string_view path);
[[nodiscard]] const Language* language_of_script(std::string_view head);

}  // namespace assertcat

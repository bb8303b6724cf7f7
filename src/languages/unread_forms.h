// The forms of asserting that no front end reads. A language that gets a front end loses its rows
// in the table here, and nothing else needs to change.
#pragma once

#include <optional>
#include <string_view>

#include "languages/front_end.h"

namespace assertcat {

struct UnreadUse {
  int line = 0;
  std::string_view description;  // a clause
  // The language whose front end reads the file once it is compiled, if there is one.
  const Language* compiles_to = nullptr;
};

// By the name alone, so that no other file need be opened.
[[nodiscard]] bool may_have_unread_form(std::string_view path);
[[nodiscard]] bool is_shell_by_name(std::string_view path);

// Whether the folder of a source that compiled code names is its package.
[[nodiscard]] bool lies_in_its_package(std::string_view source);

// False for nearly every Python or C++ file, at the cost of one byte search.
[[nodiscard]] bool may_mix_in_unread_form(std::string_view text);

// `path` is the real one: the SDKs' own sources are told by where they lie.
[[nodiscard]] std::optional<UnreadUse> find_unread_use(std::string_view path,
                                                       std::string_view text);

}  // namespace assertcat

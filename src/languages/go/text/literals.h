#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/top_level.h"

namespace assertcat::go {

extern const LexicalRules kLexicalRules;

// The bytes of a "..." or `...` literal. Nothing if it is not a valid one.
[[nodiscard]] std::optional<std::string> unquote(std::string_view literal);

[[nodiscard]] bool is_name_byte(char c);
// By its first letter, of which only ASCII tells for certain.
[[nodiscard]] bool may_be_exported(std::string_view name);

}  // namespace assertcat::go

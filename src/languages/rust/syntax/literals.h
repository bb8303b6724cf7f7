// The text that rustc makes of tokens. Each function gives nothing where that is not certain.
#pragma once

#include <optional>
#include <string>

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

// Of one string literal, plain or raw.
[[nodiscard]] std::optional<std::string> string_value(Tokens tokens);

// Of one literal of any type, as concat! writes it.
[[nodiscard]] std::optional<std::string> concat_text(Tokens tokens);

// As stringify! writes them. Releases of rustc differ in their spacing and line breaks, but agree
// on one token, and on a short expression that is spaced as rustfmt would.
[[nodiscard]] std::optional<std::string> stringify(Tokens tokens);

}  // namespace assertcat::rust

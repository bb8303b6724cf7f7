// A parse is some fifty times slower than a look at neighbouring tokens, so only a function that
// fails the look is parsed.
#pragma once

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

// Whether an operand, an operator, a block or a semicolon seems to be missing. Some valid code
// looks so too. Attributes and the arguments of macros are not looked at.
[[nodiscard]] bool may_lack_piece(Tokens code);

}  // namespace assertcat::rust

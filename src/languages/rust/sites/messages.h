// The text of a constant expression.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "languages/rust/sites/expander.h"

namespace assertcat::rust {

struct Text {
  std::string value;
  LeftOut left_out = LeftOut::kNo;
};

// One for each choice of `cfg`. Empty unless every one that may be on is known.
using Texts = std::vector<Text>;

[[nodiscard]] Texts evaluate(Tokens expression, const Call& call, Program& program,
                             Expander& expander);

// As file!() gives it: from the root of the workspace. Nothing where that is not known.
[[nodiscard]] std::optional<std::string> compiled_path(const Context& context);

}  // namespace assertcat::rust

// A file less the items that cannot matter. No path that we follow leads to a function, a struct or
// an enum, so these matter only for the words in them. They are most of the text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

struct Excerpt {
  struct Gap {
    size_t end = 0;     // in the excerpt
    int lines_cut = 0;  // here and before
  };

  std::string text;  // all in it keeps its column
  std::vector<Gap> gaps;

  [[nodiscard]] int lines_cut_before(size_t offset) const;
};

// Keeps `fn main`, and each item that holds one of `places`, which are offsets in order and
// become those in the excerpt. Nothing if the text cannot be lexed.
[[nodiscard]] std::optional<Excerpt> excerpt_of(StringRef text, std::span<size_t> places);

}  // namespace assertcat::rust

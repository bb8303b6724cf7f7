// A file less the items that cannot matter. Functions and types matter only for the wanted words in
// them, such as the name of a type that a message's path leads through. They are most of the text.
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

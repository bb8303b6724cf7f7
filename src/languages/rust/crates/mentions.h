// What a search of a file's bytes tells, with no lexing. It errs towards more.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "languages/rust/syntax/words.h"

namespace assertcat::rust {

// By these, code may bring in a file, or define a macro that is seen outside its module.
inline constexpr std::array<StringRef, 4> kOutreachingWords = {"mod", "include", "macro_rules",
                                                               "paste"};

// As in `use path::name as alias`.
struct Rename {
  std::string name;
  std::string alias;
};

struct Mentions {
  // In order: those of wanted words, and of the first path that starts at each crate.
  std::vector<size_t> places;
  bool has_wanted_word = false;
  std::vector<Rename> renames;
};

// Sorts out the words that were found in the text: wanted ones, `as`, and the names of crates.
[[nodiscard]] Mentions mentions_among(std::span<const StringRef> words, StringRef text,
                                      const WordSet& wanted);

}  // namespace assertcat::rust

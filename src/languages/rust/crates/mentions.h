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
  std::vector<size_t> places;  // of wanted words, in order
  std::vector<Rename> renames;
};

// Sorts out the words that were found in the text. Each `as` among them may give a rename.
[[nodiscard]] Mentions mentions_among(std::span<const StringRef> words, StringRef text);

}  // namespace assertcat::rust

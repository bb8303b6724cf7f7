// A file's tokens without the bodies of its functions. Those are most of the tokens, and few of
// them lead to an assertion, so only the hashes of their words are kept to judge them by.
#pragma once

#include <map>
#include <vector>

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

inline constexpr uint32_t kWordHashes = 1 << 20;

// Below kWordHashes.
[[nodiscard]] uint32_t hash_of_word(StringRef word);

struct FoldedFunction {
  StringRef text;               // from `fn` to the end of its body
  size_t body_size = 0;         // in tokens, with the group itself
  std::vector<uint32_t> words;  // the hashes of those in its body that may reach beyond it
  std::vector<Token> unfolded;

  // All its tokens, which last as long as this does.
  [[nodiscard]] Tokens unfold();
};

struct Outline {
  std::vector<Token> tokens;
  std::map<const char*, FoldedFunction> functions;  // by the start of the body
};

// Folds the functions of modules, traits and `impl` blocks. What a macro is given stays whole.
[[nodiscard]] Outline outline_of(Tokens file);

}  // namespace assertcat::rust

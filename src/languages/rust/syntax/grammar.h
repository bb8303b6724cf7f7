// Where a piece of syntax ends among tokens. Only tree-sitter can tell whether the comma of
// `f::<A, B>()` or `|a, b| a` ends an expression.
#pragma once

#include <optional>
#include <vector>

#include <llvm/ADT/StringMap.h>

#include "languages/rust/syntax/tokens.h"
#include "source/parser.h"

namespace assertcat::rust {

// Steps over `pub` or `pub(crate)`.
Tokens take_visibility(Cursor& cursor);

// Steps to the body or the semicolon that ends the head of an item, and gives that head.
Tokens take_item_head(Cursor& cursor);

// One thread at a time.
class Grammar {
 public:
  Grammar();

  // How many of the first tokens make such a fragment; nothing if none starts there.
  [[nodiscard]] std::optional<size_t> fragment_size(Fragment fragment, Tokens tokens);

  // The same for what an attribute applies to: an item, statement, arm, field or element.
  [[nodiscard]] size_t attributed_size(Tokens tokens);

  [[nodiscard]] std::vector<Tokens> split_arguments(Tokens tokens);

  // Where a function, as written in a file, is sure to lack a piece. Null if nowhere.
  [[nodiscard]] const char* find_error(Tokens function);

 private:
  [[nodiscard]] bool parses_as(Fragment fragment, Tokens tokens);
  [[nodiscard]] std::optional<size_t> parsed_size(Fragment fragment, Tokens tokens);
  [[nodiscard]] size_t argument_size(Tokens tokens);

  Parser parser_;
  llvm::StringMap<bool> verdicts_;  // by shape, which most fragments share
};

}  // namespace assertcat::rust

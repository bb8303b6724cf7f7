// Expands one call of a `macro_rules` macro, by one step.
#pragma once

#include <optional>
#include <vector>

#include "languages/rust/syntax/grammar.h"

namespace assertcat::rust {

// Counts the tokens that are matched and written.
class Budget {
 public:
  explicit Budget(size_t tokens) : left_(tokens) {}

  [[nodiscard]] size_t left() const { return left_; }
  [[nodiscard]] bool is_spent() const { return left_ == 0; }
  // False if that was the last of it.
  bool spend(size_t tokens) {
    left_ -= std::min(left_, tokens);
    return !is_spent();
  }

 private:
  size_t left_;
};

struct MacroRules {
  Tokens rules;        // what stands in the definition's braces
  uint32_t crate = 0;  // what `$crate` stands for
  bool has_local_inner_macros = false;
};

// Whether a doc comment, which the lexer has dropped, stands before the token.
using IsDocumented = llvm::function_ref<bool(const Token&)>;

// Gives nothing if no rule matches, if one may match only by a doc comment, or if the budget ends.
[[nodiscard]] std::optional<std::vector<Token>> expand_rules(const MacroRules& macro,
                                                             Tokens arguments,
                                                             IsDocumented is_documented,
                                                             Grammar& grammar, Budget& budget);

}  // namespace assertcat::rust

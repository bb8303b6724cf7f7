// A shell script's syntax tree, with the text that it points into.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/syntax_tree.h"

namespace assertcat {

[[nodiscard]] const TSLanguage* shell_grammar();

// After `a | b | c`, the grammar may take the next lines for more arguments of `c`. Such a line
// gets a semicolon, so offsets are those of text(), and lines are still the script's.
class ShellScript {
 public:
  ShellScript(Parser& parser, std::string_view script);

  [[nodiscard]] std::string_view text() const { return text_; }
  // Null if the syntax is not understood.
  [[nodiscard]] Node root() const { return error_offset_ ? Node() : tree_->root(); }
  [[nodiscard]] std::optional<size_t> error_offset() const { return error_offset_; }

 private:
  std::string text_;
  std::optional<SyntaxTree> tree_;
  std::optional<size_t> error_offset_;
};

}  // namespace assertcat

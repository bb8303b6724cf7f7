// Runs tree-sitter. No other folder sees it.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

struct TSLanguage;

namespace assertcat {

// A tree is a list in which each node is followed by those below it. Tokens are nodes too.
struct SyntaxNode {
  uint16_t symbol = 0;
  uint16_t field = 0;  // what it is to its parent; 0 if the grammar gives that no name
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t after = 0;  // the index of the first node that is neither this nor below it
};

struct Parse {
  std::vector<SyntaxNode> nodes;  // empty if there is an error
  size_t error_offset = 0;
};

// One thread at a time.
class Parser {
 public:
  explicit Parser(const TSLanguage* grammar);
  ~Parser();

  [[nodiscard]] Parse parse(std::string_view code);

  [[nodiscard]] const TSLanguage* grammar() const { return grammar_; }
  [[nodiscard]] size_t symbol_count() const;
  // A rule's name, or a token's usual spelling. Static text.
  [[nodiscard]] std::string_view name_of(uint16_t symbol) const;
  [[nodiscard]] bool is_rule(uint16_t symbol) const;

 private:
  struct State;

  const TSLanguage* grammar_;
  std::unique_ptr<State> state_;
};

}  // namespace assertcat

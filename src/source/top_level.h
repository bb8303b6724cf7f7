// Splits a file into its top-level items by matching brackets, many times faster than a parser
// reads it, so that only the items that matter need be parsed.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace assertcat {

// What differs between languages that have C's brackets and comments.
struct LexicalRules {
  bool comments_nest = false;
  // Given the offset of a " ' or `, the offset after the literal that it opens: the next offset if
  // it opens none, and npos if that is never closed. A prefix such as r# lies before `quote`.
  size_t (*literal_end)(std::string_view text, size_t quote) = nullptr;
  // Asked after each ; } and line break that is outside all brackets. `item` runs from the item's
  // first token to its last so far, and `rest` is all the text after that token.
  bool (*ends_item)(std::string_view item, std::string_view rest) = nullptr;
};

struct TopLevelItem {
  size_t begin = 0;  // of its first token
  size_t end = 0;    // after its last
  size_t depth = 0;  // of its most deeply nested bracket
};

struct TopLevel {
  std::vector<TopLevelItem> items;  // those before the error, if there is one
  // Of a bracket that has no partner, or a comment or literal that is never closed.
  std::optional<size_t> error_offset;
};

// Starts at `from`. To split the inside of a block, cut `text` off at its closing brace.
[[nodiscard]] TopLevel split_top_level(std::string_view text, const LexicalRules& rules,
                                       size_t from = 0);

// For LexicalRules::literal_end: a literal that the same quote closes, with backslash escapes.
[[nodiscard]] size_t escaped_literal_end(std::string_view text, size_t quote);

// Where `word` first stands at or after `from` with no part of a name on either side, or npos.
[[nodiscard]] size_t find_word(std::string_view text, std::string_view word, size_t from = 0);

}  // namespace assertcat

#pragma once

#include <algorithm>
#include <string_view>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DJB.h>

#include "support/text.h"

namespace assertcat::python {

inline bool is_word_byte(char c) { return llvm::isAlnum(c) || c == '_' || (c & 0x80) != 0; }

// Equal hashes only make us look more closely, so 32 bits are enough.
inline uint32_t hash_word(std::string_view word) { return llvm::djbHash(word); }

// The run of identifier characters around `offset`, which may be empty.
inline std::string_view word_at(std::string_view text, size_t offset) {
  size_t begin = offset;
  size_t end = offset;
  while (begin > 0 && is_word_byte(text[begin - 1])) --begin;
  while (end < text.size() && is_word_byte(text[end])) ++end;
  return text.substr(begin, end - begin);
}

// Where `word` next stands as a whole identifier, or npos.
inline size_t find_word(std::string_view text, std::string_view word, size_t from = 0) {
  for (size_t at = from; (at = find_bytes(text, word, at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_word_byte(text[at - 1])) &&
        (end == text.size() || !is_word_byte(text[end]))) {
      return at;
    }
  }
  return std::string_view::npos;
}

// `words` stand between spaces.
inline bool is_among(std::string_view words, std::string_view word) {
  for (size_t at = 0; !word.empty() && (at = words.find(word, at)) != words.npos; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

// `word` is a part of `text`.
inline bool is_quoted(std::string_view text, std::string_view word) {
  const size_t begin = word.data() - text.data();
  const size_t end = begin + word.size();
  return begin > 0 && end < text.size() && text[begin - 1] == text[end] &&
         (text[end] == '"' || text[end] == '\'');
}

inline bool is_dunder(std::string_view name) {
  return name.starts_with("__") && name.ends_with("__");
}

template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t begin = at;
    while (at < text.size() && is_word_byte(text[at])) ++at;
    if (at > begin && !llvm::isDigit(text[begin])) visit(text.substr(begin, at - begin));
  }
}

// Python refuses these in code, where they look like spaces or nothing: a byte order mark, a word
// joiner, a zero-width space and a no-break space.
inline size_t find_invisible(std::string_view text) {
  if (is_ascii(text)) return std::string_view::npos;
  return std::min({find_bytes(text, "\uFEFF"), find_bytes(text, "\u2060"),
                   find_bytes(text, "\u200B"), find_bytes(text, "\u00A0")});
}

// Skips spaces, and the backslashes that join lines.
inline size_t skip_blanks(std::string_view text, size_t at) {
  while (at < text.size()) {
    if (text[at] == ' ' || text[at] == '\t' || text[at] == '\f') {
      ++at;
    } else if (text.substr(at).starts_with("\\\n")) {
      at += 2;
    } else {
      break;
    }
  }
  return at;
}

}  // namespace assertcat::python

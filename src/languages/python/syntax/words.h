#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include "support/text.h"

namespace assertcat::python {

inline bool is_word_byte(char c) {
  static constexpr auto kIsWordByte = [] {
    std::array<bool, 256> table{};
    for (size_t byte = 0; byte < table.size(); ++byte) {
      const size_t lower = byte | 0x20;
      table[byte] = (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' ||
                    byte > 0x7F;
    }
    return table;
  }();
  return kIsWordByte[static_cast<unsigned char>(c)];
}

// Equal hashes only make us look more closely, so 32 bits are enough. `spare` is how many bytes
// after the word may be read, which saves branching on its length.
inline uint32_t hash_word(std::string_view word, size_t spare = 0) {
  uint64_t hash = 0;
  const auto mix = [&](uint64_t bytes) {
    const __uint128_t product = static_cast<__uint128_t>(hash ^ bytes) * 0x9E3779B97F4A7C15;
    hash = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  };
  using llvm::support::endian::read64le;
  for (; word.size() > 8; word.remove_prefix(8)) mix(read64le(&word.front()));
  if (word.empty()) return 0;
  std::array<char, 8> padded{};
  if (spare < 8) word.copy(padded.data(), padded.size());
  mix(read64le(spare < 8 ? padded.data() : &word.front()) &
      (~uint64_t{0} >> (64 - 8 * word.size())));
  return hash ^ (hash >> 32);
}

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

// Numbers are left out. Taking 64 bytes at a time makes it several times faster.
template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  using Block = unsigned char __attribute__((ext_vector_type(64)));
  using Flags = bool __attribute__((ext_vector_type(64)));
  uint64_t continues_word = 0;
  for (size_t base = 0; base < text.size(); base += sizeof(Block)) {
    Block block{};
    if (text.size() - base >= sizeof(Block)) {
      std::memcpy(&block, &text[base], sizeof(Block));
    } else {
      std::memcpy(&block, &text[base], text.size() - base);
    }
    const Block lower = block | 0x20;
    const auto digits = __builtin_bit_cast(
        uint64_t, __builtin_convertvector((block >= '0') & (block <= '9'), Flags));
    const uint64_t in_word =
        digits |
        __builtin_bit_cast(uint64_t, __builtin_convertvector(((lower >= 'a') & (lower <= 'z')) |
                                                                 (block == '_') | (block > 0x7F),
                                                             Flags));
    for (uint64_t starts = in_word & ~((in_word << 1) | continues_word | digits); starts != 0;
         starts &= starts - 1) {
      const int first = std::countr_zero(starts);
      size_t end = base + first + std::countr_one(in_word >> first);
      if (end == base + sizeof(Block)) {
        while (end < text.size() && is_word_byte(text[end])) ++end;
      }
      visit(std::string_view(&text[base + first], end - base - first));
    }
    continues_word = in_word >> 63;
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

#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>

namespace assertcat {
namespace {

bool is_plain_ascii(char c) { return c >= ' ' && c <= '~'; }

// C1 controls, line separators, and the marks that reorder the text around them.
bool misleads_a_terminal(llvm::UTF32 code) {
  return code < 0xA0 || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

// Tests a block of places at once for the needle's first, middle and last byte. Against memmem it
// saves 30% of a build in which few files assert.
[[gnu::always_inline]] inline size_t find_by_blocks(std::string_view text, std::string_view needle,
                                                    size_t from) {
  using Block = char __attribute__((ext_vector_type(64)));
  using Flags = bool __attribute__((ext_vector_type(64)));
  const size_t middle = needle.size() / 2;
  const size_t last = needle.size() - 1;
  for (; !needle.empty() && from < text.size() && text.size() - from >= last + sizeof(Block);
       from += sizeof(Block)) {
    Block firsts;
    Block middles;
    Block lasts;
    std::memcpy(&firsts, text.data() + from, sizeof(Block));
    std::memcpy(&middles, text.data() + from + middle, sizeof(Block));
    std::memcpy(&lasts, text.data() + from + last, sizeof(Block));
    const Flags flags = __builtin_convertvector(
        (firsts == needle[0]) & (middles == needle[middle]) & (lasts == needle[last]), Flags);
    for (auto bits = __builtin_bit_cast(uint64_t, flags); bits != 0; bits &= bits - 1) {
      const size_t at = from + std::countr_zero(bits);
      if (text.substr(at, needle.size()) == needle) return at;
    }
  }
  return from < text.size() ? text.find(needle, from) : std::string_view::npos;
}

#ifdef __x86_64__
// Saves 5% more of that build.
[[gnu::target("avx2")]] size_t find_with_avx2(std::string_view text, std::string_view needle,
                                              size_t from) {
  return find_by_blocks(text, needle, from);
}
#endif

}  // namespace

bool is_ascii(std::string_view text) {
  // With no early exit, the compiler takes many bytes at a time.
  char all = 0;
  for (const char c : text) all |= c;
  return (all & 0x80) == 0;
}

bool is_utf8(std::string_view text) {
  // By pieces, since LLVM's test is slow, and source code is ASCII nearly everywhere.
  constexpr size_t kPieceBytes = 64;
  while (!text.empty()) {
    size_t size = std::min(kPieceBytes, text.size());
    while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
    const std::string_view piece = text.substr(0, size);
    if (!is_ascii(piece) && !llvm::json::isUTF8(piece)) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string valid_utf8(std::string_view text) {
  return is_utf8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::string printable(std::string_view text) {
  const auto is_plain = [](char c) { return is_plain_ascii(c) && c != '#'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string result;
  result.reserve(text.size());
  const auto* next = reinterpret_cast<const llvm::UTF8*>(text.data());
  const auto* const end = next + text.size();
  while (next < end) {
    const auto* const start = next;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion) !=
        llvm::conversionOK) {
      result += fmt::format("\\x{:02x}", *start);
      next = start + 1;
    } else if (code == '\n' || code == '\r' || code == '\t') {
      result += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else if (!is_plain_ascii(static_cast<char>(*start)) && misleads_a_terminal(code)) {
      result += code < 0x80 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    } else if (code == '[' && result.ends_with("##")) {
      // GitHub's runners take that for a command, anywhere in a log.
      result += "\\x5b";
    } else {
      result.append(start, next);
    }
  }
  return result;
}

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

std::string shell_word(std::string_view text) {
  const auto is_safe = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("%+,-./:=@_").contains(c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string counted(size_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  std::string_view best;
  size_t limit = std::max<size_t>(2, word.size() / 3);
  for (const std::string_view candidate : candidates) {
    const size_t distance = llvm::StringRef(word).edit_distance_insensitive(
        candidate, /*AllowReplacements=*/true, limit);
    if (distance < limit || (distance == limit && best.empty())) {
      best = candidate;
      limit = distance;
    }
  }
  return best;
}

size_t find_bytes(std::string_view text, std::string_view needle, size_t from) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return find_with_avx2(text, needle, from);
#endif
  return find_by_blocks(text, needle, from);
}

}  // namespace assertcat

#include "support/text.h"

#include <algorithm>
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

}  // namespace

bool is_utf8(std::string_view text) { return llvm::json::isUTF8(text); }

std::string valid_utf8(std::string_view text) {
  return is_utf8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, is_plain_ascii)) return std::string(text);
  std::string result;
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
    const size_t distance = llvm::StringRef(word).edit_distance_insensitive(candidate);
    if (distance < limit || (distance == limit && best.empty())) {
      best = candidate;
      limit = distance;
    }
  }
  return best;
}

size_t find_bytes(std::string_view text, std::string_view needle, size_t from) {
  if (from >= text.size()) return std::string_view::npos;
  const void* hit = memmem(text.data() + from, text.size() - from, needle.data(), needle.size());
  return hit != nullptr ? static_cast<const char*>(hit) - text.data() : std::string_view::npos;
}

}  // namespace assertcat

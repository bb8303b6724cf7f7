#include "languages/bytecode/reader.h"

#include <array>

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>

namespace assertcat::bytecode {

void throw_corrupt(std::string_view what) {
  throw Unreadable(fmt::format("the {} is truncated or corrupt", what));
}

// LLVM's own conversion refuses, or passes on, the lone surrogates that both languages allow.
std::string to_utf8(std::u16string_view text) {
  const auto is_high = [](char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; };
  const auto is_low = [](char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; };
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    char32_t code = text[i];
    if (is_high(code) && i + 1 < text.size() && is_low(text[i + 1])) {
      code = 0x10000 + ((code - 0xD800) << 10) + (text[++i] - 0xDC00);
    } else if (is_high(code) || is_low(code)) {
      code = U'\uFFFD';
    }
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
    char* end = bytes.data();
    llvm::ConvertCodePointToUTF8(code, end);
    result.append(bytes.data(), end);
  }
  return result;
}

}  // namespace assertcat::bytecode

#include "languages/rust/syntax/spaces.h"

#include <algorithm>
#include <bit>

#include "languages/rust/syntax/bytes.h"
#include "languages/rust/syntax/lexer.h"

namespace assertcat::rust {
namespace {

constexpr auto kSpaces =
    std::to_array<StringRef>({"\u0085", "\u200E", "\u200F", "\u2028", "\u2029"});

std::vector<StringRef> spaces_in(StringRef text) {
  std::vector<StringRef> found;
  if (!text.contains('\xC2') && !text.contains('\xE2')) return found;
  const auto may_start = [](Bytes bytes) { return (bytes | 0x20) == 0xE2; };
  for (size_t block = 0; block < text.size(); block += kBlockSize) {
    for (uint64_t bits = bits_where(text, block, may_start); bits != 0; bits &= bits - 1) {
      const StringRef rest = text.substr(block + std::countr_zero(bits));
      for (const StringRef space : kSpaces) {
        if (rest.starts_with(space)) found.push_back(rest.take_front(space.size()));
      }
    }
  }
  return found;
}

}  // namespace

void make_spaces_ascii(std::string& text) {
  const std::vector<StringRef> spaces = spaces_in(text);
  if (spaces.empty()) return;
  std::string blanked = text;
  for (const StringRef space : spaces) {
    std::fill_n(blanked.begin() + (space.begin() - text.data()), space.size(), ' ');
  }
  Lexer lexer(blanked);
  Token token = lexer.next();
  std::string result;
  size_t copied = 0;
  for (const StringRef space : spaces) {
    const size_t at = space.begin() - text.data();
    while (token.size > 0 && lexer.offset() <= at) token = lexer.next();
    if (token.size > 0 && token.begin < &blanked[at]) continue;
    result.append(text, copied, at - copied) += ' ';
    copied = at + space.size();
  }
  text = result.append(text, copied);
}

}  // namespace assertcat::rust

#include "source/source_text.h"

#include "support/text.h"

namespace assertcat {

bool looks_like_utf16(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  const auto is_zero = [&](size_t at) { return bytes[at] == '\0'; };
  return bytes.size() >= 4 && is_zero(0) != is_zero(1) && is_zero(0) == is_zero(2) &&
         is_zero(1) == is_zero(3);
}

SourceText normalize_source(std::string bytes) {
  SourceText source{.text = std::move(bytes)};
  std::string& text = source.text;
  source.was_utf16 = looks_like_utf16(text);
  if (source.was_utf16) std::erase_if(text, [](char c) { return c == '\0' || (c & 0x80) != 0; });
  source.had_bom = without_bom(text).size() < text.size();
  text.erase(0, text.size() - without_bom(text).size());

  size_t kept = text.find('\r');
  if (kept == std::string::npos) return source;
  for (size_t at = kept; at < text.size(); ++at) {
    const bool is_return = text[at] == '\r';
    text[kept++] = is_return ? '\n' : text[at];
    if (is_return && text[at + 1] == '\n') ++at;
  }
  text.resize(kept);
  return source;
}

}  // namespace assertcat

#include "languages/go/text/literals.h"

#include <array>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace assertcat::go {
namespace {

constexpr size_t kNone = std::string_view::npos;

size_t literal_end(std::string_view text, size_t quote) {
  if (text[quote] == '`') {
    const size_t closer = text.find('`', quote + 1);
    return closer == kNone ? kNone : closer + 1;
  }
  const size_t end = escaped_literal_end(text, quote);
  return text.substr(quote, end - quote).find('\n') == kNone ? end : kNone;
}

// Where Go puts a semicolon.
bool ends_item(std::string_view item, std::string_view rest) {
  if (item.back() == ';') return true;
  if (item.back() == '}') {
    const llvm::StringRef next = llvm::StringRef(rest).ltrim(" \t\r");
    const bool comment_ends_line =
        next.starts_with("/*") && next.split("*/").second.ltrim(" \t\r").starts_with("\n");
    return next.starts_with("\n") || next.starts_with("//") || comment_ends_line;
  }
  if (llvm::is_contained({"const", "var", "type", "func", "import"}, item)) return false;
  return is_name_byte(item.back()) || llvm::StringRef(")]\"'`").contains(item.back());
}

// `rest` follows the backslash.
bool consume_escape(llvm::StringRef& rest, std::string& text) {
  if (rest.empty()) return false;
  const char letter = rest.front();
  if (const size_t simple = llvm::StringRef("abfnrtv\\\"").find(letter); simple != kNone) {
    text += "\a\b\f\n\r\t\v\\\""[simple];
    rest = rest.drop_front();
    return true;
  }
  const bool is_code_point = letter == 'u' || letter == 'U';
  const bool is_octal = !is_code_point && letter != 'x';
  size_t count = is_octal ? 3 : 2;
  if (is_code_point) count = letter == 'u' ? 4 : 8;
  const llvm::StringRef digits = rest.substr(is_octal ? 0 : 1, count);
  unsigned number = 0;
  if (digits.size() < count || digits.getAsInteger(is_octal ? 8 : 16, number)) return false;
  rest = rest.drop_front(is_octal ? count : count + 1);
  if (!is_code_point) {
    text += static_cast<char>(number);
    return number < 256;
  }
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  if (!llvm::ConvertCodePointToUTF8(number, end)) return false;
  text.append(bytes.data(), end);
  return true;
}

}  // namespace

constinit const LexicalRules kLexicalRules{.literal_end = literal_end, .ends_item = ends_item};

std::optional<std::string> unquote(std::string_view literal) {
  if (literal.size() < 2 || literal.front() != literal.back()) return std::nullopt;
  llvm::StringRef rest = literal.substr(1, literal.size() - 2);
  if (literal.front() == '`') {
    std::string text = rest.str();
    std::erase(text, '\r');
    return text;
  }
  if (literal.front() != '"') return std::nullopt;
  std::string text;
  while (!rest.empty()) {
    const llvm::StringRef plain = rest.take_front(rest.find('\\'));
    text += plain;
    rest = rest.drop_front(plain.size());
    if (rest.consume_front("\\") && !consume_escape(rest, text)) return std::nullopt;
  }
  return text;
}

bool is_name_byte(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

bool may_be_exported(std::string_view name) {
  return !name.empty() && (llvm::isUpper(name.front()) || !llvm::isASCII(name.front()));
}

}  // namespace assertcat::go

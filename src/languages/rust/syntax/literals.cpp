#include "languages/rust/syntax/literals.h"

#include <array>
#include <cstring>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace assertcat::rust {
namespace {

constexpr size_t kMaxUnbrokenLine = 72;

std::string without_underscores(StringRef digits) {
  std::string result = digits.str();
  std::erase(result, '_');
  return result;
}

bool append_code_point(StringRef digits, std::string& text) {
  unsigned code = 0;
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  if (StringRef(without_underscores(digits)).getAsInteger(16, code)) return false;
  if (!llvm::ConvertCodePointToUTF8(code, end)) return false;
  text.append(bytes.data(), end);
  return true;
}

std::optional<std::string> unescape(StringRef rest) {
  constexpr StringRef kLetters = "nrt0\\'\"";
  constexpr StringRef kMeanings("\n\r\t\0\\'\"", kLetters.size());
  std::string text;
  while (!rest.empty()) {
    if (!rest.consume_front("\\")) {
      text += rest.front();
      rest = rest.drop_front();
    } else if (rest.starts_with("\n")) {
      rest = rest.ltrim(" \t\n");
    } else if (rest.consume_front("x")) {
      if (!append_code_point(rest.take_front(2), text)) return std::nullopt;
      rest = rest.substr(2);
    } else if (rest.consume_front("u{")) {
      if (!append_code_point(rest.split('}').first, text)) return std::nullopt;
      rest = rest.split('}').second;
    } else {
      const size_t index = rest.empty() ? StringRef::npos : kLetters.find(rest.front());
      if (index == StringRef::npos) return std::nullopt;
      text += kMeanings[index];
      rest = rest.drop_front();
    }
  }
  return text;
}

std::optional<std::string> number_text(StringRef literal) {
  std::string digits = without_underscores(literal.substr(0, literal.find_first_of("iu")));
  if (literal.contains('.')) {
    if (digits.find_first_not_of("0123456789.") != std::string::npos) return std::nullopt;
    return digits;
  }
  const bool has_radix = digits.size() > 1 && llvm::isAlpha(digits[1]);
  uint64_t value = 0;
  if (StringRef(digits).getAsInteger(has_radix ? 0 : 10, value)) return std::nullopt;
  return std::to_string(value);
}

bool is_binary_operator(const Token& token) {
  return token.is_any({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "+", "-", "*", "/", "%", "&",
                       "|", "^", "<<", ">>", "as"});
}

// Writes the tokens as rustfmt would. False for syntax that is not modelled.
bool write_expression(Tokens tokens, std::string& text) {
  bool follows_operand = false;
  for (Cursor cursor(tokens); !cursor.done();) {
    const Token& token = cursor.next();
    if (token.is_from_macro || token.is_group('{')) return false;
    if (token.is_group()) {
      text += token.text().front();
      if (!write_expression(token.inside(), text)) return false;
      text += token.text().back();
    } else if (follows_operand && is_binary_operator(token)) {
      text += " " + token.text().str() + " ";
    } else if (token.is(",") && !cursor.done()) {
      text += ", ";
    } else if (token.type != Token::Type::kPunctuation ||
               token.is_any({".", "::", "!", "-", "*", "&", "?"})) {
      text += token.text();
    } else {
      return false;
    }
    follows_operand = token.is("?") || (token.type != Token::Type::kPunctuation && !token.is("as"));
  }
  return true;
}

}  // namespace

std::optional<std::string> string_value(Tokens tokens) {
  if (tokens.size() != 1 || tokens[0].type != Token::Type::kLiteral) return std::nullopt;
  StringRef text = tokens[0].text();
  if (text.consume_front("r")) return text.trim('#').drop_front().drop_back().str();
  return text.starts_with("\"") ? unescape(text.drop_front().drop_back()) : std::nullopt;
}

std::optional<std::string> concat_text(Tokens tokens) {
  const bool is_negative = Cursor(tokens).take("-");
  if (tokens.size() != (is_negative ? 2 : 1)) return std::nullopt;
  const StringRef text = tokens.back().text();
  if (llvm::isDigit(text.front())) {
    const std::optional<std::string> number = number_text(text);
    return number && is_negative ? "-" + *number : number;
  }
  if (tokens[0].is_any({"true", "false"})) return text.str();
  if (tokens[0].type == Token::Type::kLiteral && text.starts_with("'")) {
    return unescape(text.drop_front().drop_back());
  }
  return string_value(tokens);
}

std::optional<std::string> stringify(Tokens tokens) {
  if (tokens.empty()) return "";
  const Token& first = tokens.front();
  // The lexer may have dropped it. An argument never starts its file.
  const std::string prefix = first.is_word() && StringRef(first.begin - 2, 2) == "r#" ? "r#" : "";
  if (tokens.size() == 1 && !first.is_group() && first.type != Token::Type::kCrate) {
    return prefix + first.text().str();
  }
  std::string text;
  if (!write_expression(tokens, text) || text.size() > kMaxUnbrokenLine) return std::nullopt;
  // Source text ends in a NUL, which stops the comparison.
  if (std::strncmp(first.begin, text.c_str(), text.size()) != 0) return std::nullopt;
  return prefix + text;
}

}  // namespace assertcat::rust

#include "languages/rust/syntax/lexer.h"

#include <bit>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/rust/syntax/bytes.h"

namespace assertcat::rust {
namespace {

using enum Token::Type;

constexpr size_t kMaxHashes = 255;  // as in rustc

constexpr auto kLongPunctuation = std::to_array<std::string_view>(
    {"::", "=>", "->", "==", "!=", "<<=", ">>=", "...", "..=", "<=", ">=", "&&",
     "||", "<<", ">>", "..", "+=", "-=",  "*=",  "/=",  "%=",  "^=", "&=", "|="});

constexpr StringRef kKeywords =
    "abstract as async await become box break const continue do dyn else enum extern false final "
    "fn for gen if impl in let loop macro match mod move mut override priv pub ref return static "
    "struct trait true try type typeof unsafe unsized use virtual where while yield";

struct ByteClass {
  bool is_in_word = false;
  int8_t depth_change = 0;
  char opener = 0;  // of a closing bracket
};

constexpr auto kByteClasses = [] {
  std::array<ByteClass, 256> classes{};
  for (int byte = 0; byte < 256; ++byte) {
    classes[byte].is_in_word = is_word_byte(static_cast<unsigned char>(byte));
  }
  for (const std::string_view pair : {"()", "[]", "{}"}) {
    classes[pair[0]] = {.depth_change = 1};
    classes[pair[1]] = {.depth_change = -1, .opener = pair[0]};
  }
  return classes;
}();

const ByteClass& class_of(char letter) { return kByteClasses[static_cast<unsigned char>(letter)]; }
bool is_in_word(char letter) { return class_of(letter).is_in_word; }
bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

// Brackets, what may start a literal or a comment, and control characters.
auto may_shape_group(Bytes bytes) {
  const Bytes lower = bytes | 0x20;
  return lower == '{' || lower == '}' || in_range(bytes, '\'', ')') || in_range(bytes, '"', '#') ||
         bytes == '/' || bytes == 0x7F || (bytes < ' ' && !in_range(bytes, '\t', '\r'));
}

}  // namespace

Lexer::Lexer(StringRef text) : text_(text) {
  if (text_.starts_with("#!") && !text_.substr(2).ltrim().starts_with("[")) skip_line();
}

Token Lexer::next() {
  skip_spaces_and_comments();
  if (at_ == text_.size()) {
    start_ = openers_[depth_];
    if (depth_ > 0) fail(fmt::format("`{}` is never closed", text_[start_]));
    return {};
  }
  const Token::Type type = take_token();
  if (error_) return {};
  return {
      .begin = text_.begin() + start_, .size = static_cast<uint32_t>(at_ - start_), .type = type};
}

void Lexer::skip_group() {
  const size_t outer_depth = depth_ - 1;
  while (depth_ > outer_depth) {
    skip_brackets(outer_depth);
    if (depth_ > outer_depth) next();
  }
}

// Stops after the bracket that leads to that depth, or before a token that next() must judge.
void Lexer::skip_brackets(size_t outer_depth) {
  const StringRef text = text_;
  size_t depth = depth_;
  for (size_t block = at_; block < text.size(); block += kBlockSize) {
    for (uint64_t bits = bits_where(text, block, may_shape_group); bits != 0; bits &= bits - 1) {
      size_t at = block + std::countr_zero(bits);
      const ByteClass& byte = class_of(text[at]);
      // Whether a bracket opens or closes cannot be predicted, so no branch depends on it.
      const int mismatch = byte.opener * (byte.opener ^ text[openers_[depth]]);
      if (byte.depth_change == 0 || mismatch != 0 || depth == kMaxNesting) {
        while (at > at_ && is_in_word(text[at - 1])) --at;  // a prefix, as in r"..."
        at_ = at;
        depth_ = depth;
        return;
      }
      openers_[depth + 1] = static_cast<uint32_t>(at);
      depth += byte.depth_change;
      if (depth == outer_depth) {
        at_ = at + 1;
        depth_ = depth;
        return;
      }
    }
  }
  at_ = text.size();
  depth_ = depth;
}

void Lexer::fail(std::string reason, bool is_past_limit) {
  error_ = LexError{std::move(reason), start_, is_past_limit};
  at_ = text_.size();
  depth_ = 0;
}

void Lexer::skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }

// Inlining the steps of the common tokens saves an eighth of the time of lex().
[[gnu::always_inline]] inline void Lexer::skip_word() {
  size_t at = at_;  // a local stays in a register
  while (at < text_.size() && is_in_word(text_[at])) ++at;
  at_ = at;
}

[[gnu::always_inline]] inline void Lexer::skip_spaces_and_comments() {
  while (true) {
    size_t at = at_;
    while (at < text_.size() && is_space(text_[at])) ++at;
    start_ = at_ = at;
    if (peek() != '/' || (peek(1) != '/' && peek(1) != '*')) return;
    if (peek(1) == '/') {
      skip_line();
    } else {
      block_comment();
    }
  }
}

[[gnu::always_inline]] inline Token::Type Lexer::take_token() {
  const char first = peek();
  if (llvm::isDigit(first)) {
    number();
    return kLiteral;
  }
  if (is_in_word(first)) return word();
  if (first == '\'') return character_or_lifetime();
  if (first == '"') {
    quoted();
    return kLiteral;
  }
  if (class_of(first).depth_change > 0) {
    open_group();
    return kGroup;
  }
  if (class_of(first).depth_change < 0) {
    close_group();
    return kEnd;
  }
  punctuation();
  return kPunctuation;
}

void Lexer::block_comment() {
  size_t depth = 0;
  while (at_ < text_.size()) {
    const StringRef pair = text_.substr(at_, 2);
    at_ += pair == "/*" || pair == "*/" ? 2 : 1;
    if (pair == "/*") ++depth;
    if (pair == "*/" && --depth == 0) return;
  }
  fail("a comment is never closed");
}

void Lexer::number() {
  skip_word();
  if (peek() == '.' && peek(1) != '.' && (llvm::isDigit(peek(1)) || !is_in_word(peek(1)))) {
    ++at_;
    skip_word();
  }
  const bool has_exponent = llvm::toLower(text_[at_ - 1]) == 'e' &&
                            text_.substr(start_, 2) != "0x" &&
                            !text_.slice(start_, at_).ends_with("size");
  if (has_exponent && (peek() == '-' || peek() == '+')) {
    ++at_;
    skip_word();
  }
}

[[gnu::always_inline]] inline Token::Type Lexer::word() {
  skip_word();
  if (at_ - start_ > 2) return kWord;
  const StringRef prefix = text_.slice(start_, at_);
  if (prefix == "r" && peek() == '#' && is_in_word(peek(1))) {
    ++at_;
    skip_word();
    // `r#name` and `name` are one name.
    if (!llvm::is_contained(llvm::split(kKeywords, ' '), text_.slice(start_ + 2, at_))) start_ += 2;
    return kWord;
  }
  if ((peek() == '"' || peek() == '#') && (prefix == "r" || prefix == "br" || prefix == "cr")) {
    raw_string();
    return kLiteral;
  }
  if ((peek() == '"' || peek() == '\'') && (prefix == "b" || prefix == "c")) {
    quoted();
    return kLiteral;
  }
  return kWord;
}

void Lexer::raw_string() {
  std::string closer = "\"";
  for (; peek() == '#' && closer.size() <= kMaxHashes; ++at_) closer += '#';
  const size_t end =
      peek() == '"' ? std::string_view(text_).find(closer, at_ + 1) : StringRef::npos;
  if (end == StringRef::npos) {
    fail("a raw string is never closed");
    return;
  }
  at_ = end + closer.size();
}

void Lexer::quoted() {
  const char quote = peek();
  for (size_t end = at_; (end = text_.find(quote, end + 1)) != StringRef::npos;) {
    size_t backslashes = 0;
    while (text_[end - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) {
      at_ = end + 1;
      return;
    }
  }
  fail("a quote is never closed");
}

Token::Type Lexer::character_or_lifetime() {
  ++at_;
  skip_word();
  if (at_ > start_ + 1 && peek() != '\'') return kLifetime;
  at_ = start_;
  quoted();
  return kLiteral;
}

[[gnu::always_inline]] inline void Lexer::open_group() {
  if (depth_ == kMaxNesting) {
    fail(fmt::format("brackets are nested deeper than the limit of {}", kMaxNesting),
         /*is_past_limit=*/true);
    return;
  }
  openers_[++depth_] = static_cast<uint32_t>(at_++);
}

[[gnu::always_inline]] inline void Lexer::close_group() {
  const char closer = text_[at_++];
  const char opener = class_of(closer).opener;
  if (depth_ == 0 || text_[openers_[depth_]] != opener) {
    fail(fmt::format("`{}` closes no `{}`", closer, opener));
    return;
  }
  --depth_;
}

[[gnu::always_inline]] inline void Lexer::punctuation() {
  if (!llvm::isPrint(peek())) {
    fail("it holds a control character");
    return;
  }
  size_t size = 1;
  // Each long one has one of these in its second place.
  if (llvm::is_contained({':', '>', '=', '<', '.', '&', '|'}, peek(1))) {
    const StringRef rest = text_.substr(at_);
    const auto* const found = llvm::find_if(kLongPunctuation, [&](std::string_view each) {
      return each[0] == rest[0] && rest.starts_with(each);
    });
    if (found != kLongPunctuation.end()) size = found->size();
  }
  at_ += size;
}

[[gnu::flatten]] Lexed lex(StringRef text) {
  constexpr size_t kUsualBytesForToken = 5;
  Lexer lexer(text);
  std::vector<Token> tokens;
  tokens.reserve(text.size() / kUsualBytesForToken);
  llvm::SmallVector<size_t, 32> open;
  for (Token token = lexer.next(); token.size > 0; token = lexer.next()) {
    if (token.type == kEnd) {
      Token& group = tokens[open.back()];
      group.size = static_cast<uint32_t>(token.text().end() - group.begin);
      group.inner = static_cast<uint32_t>(tokens.size() - open.pop_back_val() - 1);
      continue;
    }
    if (token.is_group()) open.push_back(tokens.size());
    tokens.push_back(token);
  }
  if (lexer.error()) return {.error = lexer.error()};
  tokens.shrink_to_fit();  // the next file reuses the room, which is cheaper than fresh memory
  return {std::move(tokens)};
}

}  // namespace assertcat::rust

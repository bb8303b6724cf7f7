#include "languages/rust/syntax/tokens.h"

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace assertcat::rust {

const Token Cursor::kEnd;

namespace {

using enum Token::Type;

constexpr auto kLongPunctuation = std::to_array<std::string_view>(
    {"::", "=>", "->", "==", "!=", "<<=", ">>=", "...", "..=", "<=", ">=", "&&",
     "||", "<<", ">>", "..", "+=", "-=",  "*=",  "/=",  "%=",  "^=", "&=", "|="});

constexpr auto kWordBytes = [] {
  std::array<bool, 256> bytes{};
  for (int byte = 0; byte < 256; ++byte) {
    bytes[byte] = byte >= 0x80 || byte == '_' || (byte >= '0' && byte <= '9') ||
                  (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
  }
  return bytes;
}();

bool is_in_word(char letter) { return kWordBytes[static_cast<unsigned char>(letter)]; }
bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

class Lexer {
 public:
  explicit Lexer(StringRef text) : text_(text) {}

  Lexed run() && {
    result_.tokens.reserve(text_.size() / 4);
    if (text_.starts_with("#!") && !text_.substr(2).ltrim().starts_with("[")) skip_line();
    while (at_ < text_.size() && result_.error.empty()) step();
    if (!open_.empty()) {
      start_ = result_.tokens[open_.back()].begin - text_.data();
      fail(fmt::format("`{}` is never closed", text_[start_]));
    }
    if (!result_.error.empty()) result_.tokens.clear();
    return std::move(result_);
  }

 private:
  [[nodiscard]] char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  void fail(std::string error) {
    if (!result_.error.empty()) return;
    result_.error = std::move(error);
    result_.error_offset = start_;
  }

  void add(Token::Type type) {
    result_.tokens.push_back({.begin = text_.data() + start_,
                              .size = static_cast<uint32_t>(at_ - start_),
                              .type = type});
  }

  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }
  void skip_while(auto is_skipped) {
    size_t at = at_;  // a local stays in a register
    while (at < text_.size() && is_skipped(text_[at])) ++at;
    at_ = at;
  }
  void skip_word() { skip_while(is_in_word); }

  void step() {
    skip_while(is_space);
    if (at_ == text_.size()) return;
    start_ = at_;
    const char first = peek();
    if (llvm::isDigit(first)) {
      number();
    } else if (is_in_word(first)) {
      word();
    } else if (first == '/' && peek(1) == '/') {
      skip_line();
    } else if (first == '/' && peek(1) == '*') {
      block_comment();
    } else if (first == '"') {
      quoted();
    } else if (first == '\'') {
      character_or_lifetime();
    } else if (first == '(' || first == '[' || first == '{') {
      open_group();
    } else if (first == ')' || first == ']' || first == '}') {
      close_group();
    } else {
      punctuation();
    }
  }

  void block_comment() {
    size_t depth = 0;
    while (at_ < text_.size()) {
      const StringRef pair = text_.substr(at_, 2);
      at_ += pair == "/*" || pair == "*/" ? 2 : 1;
      if (pair == "/*") ++depth;
      if (pair == "*/" && --depth == 0) return;
    }
    fail("a comment is never closed");
  }

  void number() {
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
    add(kLiteral);
  }

  void word() {
    skip_word();
    const StringRef prefix = text_.slice(start_, at_);
    if (prefix == "r" && peek() == '#' && is_in_word(peek(1))) {
      ++at_;
      skip_word();
      add(kWord);
    } else if ((peek() == '"' || peek() == '#') &&
               (prefix == "r" || prefix == "br" || prefix == "cr")) {
      raw_string();
    } else if ((peek() == '"' || peek() == '\'') && (prefix == "b" || prefix == "c")) {
      quoted();
    } else {
      add(kWord);
    }
  }

  void raw_string() {
    std::string closer = "\"";
    for (; peek() == '#' && closer.size() <= kMaxHashes; ++at_) closer += '#';
    const size_t end = peek() == '"' ? text_.find(closer, at_ + 1) : StringRef::npos;
    if (end == StringRef::npos) {
      fail("a raw string is never closed");
      return;
    }
    at_ = end + closer.size();
    add(kLiteral);
  }

  void quoted() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && peek() != quote) at_ += peek() == '\\' ? 2 : 1;
    if (at_ >= text_.size()) {
      fail("a quote is never closed");
      return;
    }
    ++at_;
    add(kLiteral);
  }

  void character_or_lifetime() {
    ++at_;
    skip_word();
    if (at_ > start_ + 1 && peek() != '\'') {
      add(kLifetime);
    } else {
      at_ = start_;
      quoted();
    }
  }

  void open_group() {
    if (open_.size() == kMaxNesting) {
      result_.is_past_limit = true;
      fail(fmt::format("brackets are nested deeper than the limit of {}", kMaxNesting));
    }
    open_.push_back(result_.tokens.size());
    ++at_;
    add(kGroup);
  }

  void close_group() {
    const char closer = text_[at_++];
    const char opener = closer == ')' ? '(' : closer == ']' ? '[' : '{';
    if (open_.empty() || !result_.tokens[open_.back()].is_group(opener)) {
      fail(fmt::format("`{}` closes no `{}`", closer, opener));
      return;
    }
    Token& group = result_.tokens[open_.back()];
    group.size = static_cast<uint32_t>(text_.data() + at_ - group.begin);
    group.inner = static_cast<uint32_t>(result_.tokens.size() - open_.back() - 1);
    open_.pop_back();
  }

  void punctuation() {
    size_t size = 1;
    // Each long one has one of these in its second place.
    if (llvm::is_contained({':', '>', '=', '<', '.', '&', '|'}, peek(1))) {
      const StringRef rest = text_.substr(at_);
      const auto* const found = llvm::find_if(
          kLongPunctuation, [&](std::string_view each) { return rest.starts_with(each); });
      if (found != kLongPunctuation.end()) size = found->size();
    }
    if (!llvm::isPrint(peek())) fail("it holds a control character");
    at_ += size;
    add(kPunctuation);
  }

  static constexpr size_t kMaxHashes = 255;  // as in rustc

  StringRef text_;
  size_t start_ = 0;
  size_t at_ = 0;
  std::vector<size_t> open_;
  Lexed result_;
};

}  // namespace

Lexed lex(StringRef text) { return Lexer(text).run(); }

}  // namespace assertcat::rust

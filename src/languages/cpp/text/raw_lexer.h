// Splits C++ into words, literals and whole directives, with no preprocessing. It only decides what
// Clang need not see, and with Clang's own raw lexer the C++ benchmark takes 13% longer.
#pragma once

#include <array>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::cpp {

// kOpener may start a literal, a comment or a directive.
enum class ByteClass : unsigned char { kLetter, kDigit, kSpace, kOpener, kPunctuation };

inline constexpr auto kByteClasses = [] {
  using enum ByteClass;
  std::array<ByteClass, 256> classes{};
  for (int c = 0; c < 256; ++c) {
    const bool letter = ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c >= 128;
    classes[c] = letter                                          ? kLetter
                 : c >= '0' && c <= '9'                          ? kDigit
                 : c <= ' ' || c == '\\'                         ? kSpace
                 : c == '"' || c == '\'' || c == '/' || c == '#' ? kOpener
                                                                 : kPunctuation;
  }
  return classes;
}();

[[nodiscard]] inline ByteClass class_of(char c) {
  return kByteClasses[static_cast<unsigned char>(c)];
}
[[nodiscard]] inline bool is_word_character(char c) { return class_of(c) <= ByteClass::kDigit; }

struct RawToken {
  enum class Kind { kEnd, kWord, kLiteral, kPunctuation, kDirective };

  Kind kind = Kind::kEnd;
  std::string_view text;  // punctuation is one character; a directive has no final newline

  explicit operator bool() const { return kind != Kind::kEnd; }
  [[nodiscard]] bool is(char c) const { return kind == Kind::kPunctuation && text[0] == c; }
  [[nodiscard]] bool is_word() const { return kind == Kind::kWord; }
  [[nodiscard]] bool is_directive() const { return kind == Kind::kDirective; }
};

// Lines end in LF.
class RawLexer {
 public:
  enum class Directives { kYes, kNo };

  explicit RawLexer(std::string_view text, Directives directives = Directives::kYes)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()), directives_(directives) {}

  // The commonest tokens need no call.
  RawToken next() {
    const char* at = at_;
    while (at < end_ && class_of(*at) == ByteClass::kSpace) ++at;
    const char* const start = at;
    if (at < end_ && class_of(*at) == ByteClass::kPunctuation) {
      at_ = at + 1;
      return {RawToken::Kind::kPunctuation, {start, 1}};
    }
    if (at < end_ && class_of(*at) == ByteClass::kLetter) {
      while (at < end_ && is_word_character(*at)) ++at;
      at_ = at;
      if (at == end_ || *at != '"') return {RawToken::Kind::kWord, {start, at}};
    }
    at_ = start;
    return next_of_any_kind();
  }
  [[nodiscard]] RawToken peek() const { return RawLexer(*this).next(); }

 private:
  RawToken next_of_any_kind();
  [[nodiscard]] bool starts_line(const char* hash) const;
  bool skip_comment();
  void skip_quoted();
  void skip_raw_string();
  void skip_number();
  void skip_directive();

  const char* begin_;
  const char* at_;
  const char* end_;
  Directives directives_;
};

struct Directive {
  std::string_view keyword;  // "define"
  std::string_view rest;     // all after it

  // `text` starts with its "#".
  explicit Directive(std::string_view text);

  [[nodiscard]] bool includes() const;
  [[nodiscard]] std::string_view first_word() const;
  // With its opening quote or bracket, without the closing one. Empty if a macro supplies it.
  [[nodiscard]] std::string_view header() const;
};

// Of the name that starts the text, with its arguments if it has any and they are not very long.
[[nodiscard]] size_t length_of_call(std::string_view text);

void for_each_word(std::string_view text, llvm::function_ref<void(std::string_view)> visit);

// Each line that looks like a directive, even in a comment, at the speed of a byte search. With
// RawLexer in its place the C++ benchmark takes 12% longer.
void for_each_hash_line(std::string_view text, llvm::function_ref<void(const Directive&)> visit);

}  // namespace assertcat::cpp

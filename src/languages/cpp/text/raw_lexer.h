// Splits C++ into words, literals and whole directives, with no preprocessing. It only decides what
// Clang need not see, and with Clang's own raw lexer the C++ benchmark takes 13% longer.
#pragma once

#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::cpp {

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

  RawToken next();
  [[nodiscard]] RawToken peek() const { return RawLexer(*this).next(); }

 private:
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

[[nodiscard]] bool is_word_character(char c);

// Of the name that starts the text, with its arguments if it has any and they are not very long.
[[nodiscard]] size_t length_of_call(std::string_view text);

void for_each_word(std::string_view text, llvm::function_ref<void(std::string_view)> visit);

// Each line that looks like a directive, even in a comment, at the speed of a byte search. With
// RawLexer in its place the C++ benchmark takes 12% longer.
void for_each_hash_line(std::string_view text, llvm::function_ref<void(const Directive&)> visit);

}  // namespace assertcat::cpp

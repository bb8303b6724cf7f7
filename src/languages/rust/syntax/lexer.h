// Splits text into tokens, and drops its comments. The text must outlive the tokens.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

inline constexpr size_t kMaxNesting = 256;

struct LexError {
  std::string reason;
  size_t offset = 0;
  bool is_past_limit = false;  // the error is our limit, not the file's
};

class Lexer {
 public:
  explicit Lexer(StringRef text);

  // A group comes as its opening bracket, its tokens, and a kEnd that is its closing bracket. An
  // empty kEnd follows the last token, or an error.
  Token next();
  // Straight after an opening bracket, steps past the closing one. It finds the errors that next()
  // would, but looks only at brackets, quotes and comments.
  void skip_group();

  [[nodiscard]] size_t offset() const { return at_; }
  [[nodiscard]] const std::optional<LexError>& error() const { return error_; }

 private:
  [[nodiscard]] char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  void fail(std::string reason, bool is_past_limit = false);
  void skip_line();
  void skip_word();
  void skip_spaces_and_comments();
  void skip_brackets(size_t outer_depth);
  Token::Type take_token();
  void block_comment();
  void number();
  Token::Type word();
  void raw_string();
  void quoted();
  Token::Type character_or_lifetime();
  void open_group();
  void close_group();
  void punctuation();

  StringRef text_;
  size_t start_ = 0;
  size_t at_ = 0;
  size_t depth_ = 0;
  std::array<uint32_t, kMaxNesting + 2> openers_{};  // their offsets, by depth from 1
  std::optional<LexError> error_;
};

struct Lexed {
  std::vector<Token> tokens;  // empty if there is an error
  std::optional<LexError> error;
};

[[nodiscard]] Lexed lex(StringRef text);

}  // namespace assertcat::rust

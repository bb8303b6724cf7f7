// Turns a preprocessed unit into a program that only asks for the values of some messages. Sema
// gives up on a statement or a signature that needs a missing header, and would lose any assertion
// inside it. So a function that asks keeps only its scope, blocks and constants, and the others go
// unless they are constexpr.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "languages/cpp/clang/scopes.h"

namespace assertcat::cpp {

// Around the body of each function that may be evaluated.
inline constexpr std::string_view kBodyStart = "/*\1*/";
inline constexpr std::string_view kBodyEnd = "/*\2*/";

class Skeleton {
 public:
  // Hands the token on to `scopes`.
  void add(const CodeToken& token, std::string_view spelling, Scopes& scopes);
  void add_question(std::string_view question);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  // Gives up on one that is too long to be anything but data.
  struct Statement {
    std::string text;
    std::vector<CodeToken> tokens;
    std::vector<size_t> offsets;
    int parentheses = 0;  // that are open
    bool too_long = false;

    void add(const CodeToken& token, std::string_view spelling);
    void clear();
    [[nodiscard]] bool is_constexpr() const;
    [[nodiscard]] std::string_view slice(size_t first, size_t end) const;
    [[nodiscard]] std::string without_unknown_macros() const;
  };

  [[nodiscard]] std::string variables_in_sight() const;
  void end_declaration();
  void add_to_body(const CodeToken& token, std::string_view spelling, bool is_block_brace);
  void end_body(Scopes::Kind kind);

  std::string text_;
  Statement declaration_;  // in a namespace or class
  std::string last_signature_;
  size_t functions_ = 0;
  // Of the function that is being read:
  Statement whole_body_;
  Statement statement_;
  std::string blocks_;
  std::vector<std::string> last_variables_ = {""};  // for each open block, of its last statement
  bool asks_ = false;
};

}  // namespace assertcat::cpp

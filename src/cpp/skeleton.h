// Turns a preprocessed unit into a program that only asks for the values of some messages. It keeps
// the declarations, and of each function only the blocks and the constants. Sema gives up on a
// statement that needs a missing header, and would lose any assertion inside it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cpp/scopes.h"

namespace assertcat::cpp {

class Skeleton {
 public:
  // Hands the token on to `scopes`.
  void add(const CodeToken& token, std::string_view spelling, Scopes& scopes);
  void add_question(std::string_view question) { text_ += question; }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_outside_function(const CodeToken& token, std::string_view spelling, bool in_table);
  void add_to_statement(const CodeToken& token, std::string_view spelling);

  std::string text_;
  std::vector<size_t> table_starts_;  // in `text_`, of the open initializers
  std::string statement_;
  bool in_statement_ = false;
  bool keeps_statement_ = false;
};

}  // namespace assertcat::cpp

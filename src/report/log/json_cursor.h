// Steps through one line of JSON without building anything.
//
// SDKs write what JSON libraries refuse: NaN and inf, integers of a thousand digits, lone
// surrogates, invalid UTF-8; scripts add trailing commas. Refusing such a record could hide a
// failed assertion, so only the structure is checked here, and values are handed out as they were
// written. It is also fast: on the benchmark's 1 GB, nlohmann::json::accept alone takes five times
// as long as the whole report.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

namespace assertcat::report {

class JsonCursor {
 public:
  explicit JsonCursor(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  // The text of the next value; empty if it is malformed or cut off.
  [[nodiscard]] std::string_view value();

  // Calls `read_member(key)`, which must step over the member's value and say whether it could.
  template <class ReadMember>
  [[nodiscard]] bool object(ReadMember read_member) {
    if (!consume('{')) return false;
    if (consume('}')) return true;
    do {
      std::string_view name;
      if (!key(name) || !read_member(name)) return false;
    } while (consume(',') && !at('}'));
    return consume('}');
  }

  [[nodiscard]] bool at(char c) {
    while (next_ < end_ && is_space(*next_)) ++next_;
    return next_ < end_ && *next_ == c;
  }

  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }

 private:
  static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

  bool consume(char c) {
    if (!at(c)) return false;
    ++next_;
    return true;
  }

  bool key(std::string_view& name) {
    if (!at('"')) return false;
    const char* const start = next_;
    if (!skip_string()) return false;
    name = {start + 1, next_ - 1};
    return consume(':');
  }

  bool skip_string() {
    while (true) {
      const void* quote = std::memchr(next_ + 1, '"', end_ - next_ - 1);
      if (quote == nullptr) return false;
      next_ = static_cast<const char*>(quote);
      const char* before = next_ - 1;
      while (*before == '\\') --before;
      if ((next_ - before) % 2 == 1) break;
    }
    ++next_;
    return true;
  }

  bool skip_word();
  bool skip_value();

  const char* next_;
  const char* end_;
};

// The functions below take the text of a value, as JsonCursor::value() gives it.

// A string's contents, as valid UTF-8. Any other value is given as it was written.
[[nodiscard]] std::string text_of(std::string_view value);

// As Python's bool() judges it. A missing value is false.
[[nodiscard]] bool is_truthy(std::string_view value);

}  // namespace assertcat::report

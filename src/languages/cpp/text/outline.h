// What a file means to the files that include it: its directives, and the names of its scopes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat::cpp {

// Its views point into `directives`, so it stays where it is made.
struct Outline {
  struct Macro {
    std::string_view name;
    std::string_view body;  // with the parameters
    bool undefines = false;
  };
  struct Include {
    std::string_view header;  // as Directive::header() gives it
    bool conditional = false;
    bool in_braces = false;
    bool leading = false;  // no code or condition comes before it
    bool is_next = false;  // #include_next
    uint32_t run = 1;      // it and those that follow with no other directive between
  };
  struct Line {
    // kInert has no effect on a reading, as #error has none.
    enum class Kind : uint8_t { kMacro, kInclude, kIf, kElse, kEndif, kInert, kOther };

    Kind kind = Kind::kOther;  // that of the guard's lines
    uint32_t index = 0;        // in `macros` or `includes`; a condition's in `condition_ends`
    std::string_view text;     // with its newline
  };

  explicit Outline(std::string_view text);
  Outline(const Outline&) = delete;

  // Including it again does nothing.
  [[nodiscard]] bool is_read_once() const { return pragma_once || guard_covers_all; }

  std::string directives;
  std::vector<Line> lines;
  std::vector<Macro> macros;
  std::vector<Include> includes;
  std::vector<std::string_view> tested;  // the names in its conditions and computed includes
  std::vector<uint32_t> condition_ends;  // in `tested`, of each #if, #elif and #else
  std::string_view guard;
  bool guard_covers_all = false;
  bool pragma_once = false;
  bool conditional_pragma_once = false;
  std::vector<std::string> namespaces;
  std::vector<std::string> classes;
};

}  // namespace assertcat::cpp

// Splits a file into statements and block headers, and finds their nesting, without parsing. The
// grammar then gets single lines, and only those that matter: it is a hundred times slower than
// this, and its own handling of indentation loses calls.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat::python {

enum class LineKind : uint8_t {
  kSimple,
  kImport,
  kDecorator,
  kAssert,
  kReturn,
  kRaise,
  kBreak,
  kContinue,
  // Block headers:
  kDef,
  kClass,
  kIf,
  kElif,
  kElse,
  kFor,
  kWhile,
  kTry,
  kExcept,
  kFinally,
  kWith,
  kMatch,
  kCase,
};

inline constexpr int kNoLine = -1;

// One statement, or one header up to its colon: `if a: b; c` is three of these. `async` is no part.
struct Line {
  uint32_t begin = 0;
  uint32_t end = 0;
  int parent = kNoLine;  // the header of its block
  int after = 0;         // the first line that is neither this nor inside it
  LineKind kind = LineKind::kSimple;

  [[nodiscard]] bool is_header() const { return kind >= LineKind::kDef; }
  [[nodiscard]] bool is_loop() const { return kind == LineKind::kFor || kind == LineKind::kWhile; }
  [[nodiscard]] bool opens_scope() const {
    return kind == LineKind::kDef || kind == LineKind::kClass;
  }
  // True for a clause that belongs to the statement before it.
  [[nodiscard]] bool continues_statement() const {
    return kind == LineKind::kElif || kind == LineKind::kElse || kind == LineKind::kExcept ||
           kind == LineKind::kFinally;
  }
};

// Something that every version of Python refuses.
struct SyntaxError {
  size_t offset;
  std::string message;
};

struct Lines {
  std::vector<Line> lines;  // up to the error, if there is one
  std::optional<SyntaxError> error;
};

// `text` is as decode_source() gives it.
[[nodiscard]] Lines split_lines(const std::string& text);

}  // namespace assertcat::python

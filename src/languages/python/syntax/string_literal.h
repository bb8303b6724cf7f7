// Python's string literals, with the nesting that PEP 701 allows in f-strings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat::python {

// A stretch of plain text, or a replacement field.
struct StringPiece {
  size_t begin = 0;  // of the text, or of the field's expression
  size_t end = 0;
  bool is_field = false;
  size_t echo_end = 0;  // in `{x = }`, the end of the text that is repeated; else 0
  char conversion = 0;
  std::vector<StringPiece> format_spec;
};

struct StringLiteral {
  size_t begin = 0;  // of its prefix
  size_t end = 0;    // 0 if it is never closed
  bool is_raw = false;
  bool has_fields = false;  // an f-string or a template
  bool is_text = true;      // false for bytes and templates
};

// Reads the literal whose opening quote stands at `quote`. Give `pieces` to get its parts.
[[nodiscard]] StringLiteral read_string(std::string_view text, size_t quote,
                                        std::vector<StringPiece>* pieces = nullptr);

// The value of a stretch of plain text; none if an escape is invalid or gives a lone surrogate.
[[nodiscard]] std::optional<std::string> unescape(std::string_view text,
                                                  const StringLiteral& literal);

}  // namespace assertcat::python

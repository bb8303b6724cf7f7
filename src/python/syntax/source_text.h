#pragma once

#include <string>
#include <string_view>

namespace assertcat::python {

// A file's text as Python reads it: UTF-8, with no BOM, and "\n" for every line ending.
struct SourceText {
  std::string text;
  std::string error;  // why Python would refuse the bytes; `text` then holds them as they were
  int error_line = 0;
  bool had_bom = false;
  bool was_utf8 = true;
};

[[nodiscard]] SourceText decode_source(std::string bytes);

// Judges by the first bytes.
[[nodiscard]] bool looks_like_utf16(std::string_view bytes);

}  // namespace assertcat::python

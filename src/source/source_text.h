// Files as people save them, made into one form of text.
#pragma once

#include <string>
#include <string_view>

#include "source/source_text.h"

namespace assertcat {

// With no BOM, and "\n" for every line ending.
struct SourceText {
  std::string text;
  // Why the language's own tools would refuse the file, which its front end fills in.
  std::string error;
  int error_line = 0;
  bool had_bom = false;
  bool was_utf16 = false;  // `text` is then its ASCII characters, to search in
  bool was_utf8 = true;    // where the front end has checked that
};

[[nodiscard]] SourceText normalize_source(std::string bytes);

// Judges by the first bytes: a byte order mark, or ASCII with a zero beside each character.
[[nodiscard]] bool looks_like_utf16(std::string_view bytes);

}  // namespace assertcat

// One line rewritten for the grammar, byte for byte, so that offsets carry over.
//
// Comments and line breaks become spaces. Adjacent strings become the name `s`, and each of their
// replacement fields a call of it: `f"a {x!r} {y}" "b"` turns into `s   (x)   (y)     `. So the
// grammar never sees what it is slow or wrong about.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/SmallVector.h>

#include "languages/python/syntax/lines.h"
#include "languages/python/syntax/string_literal.h"

namespace assertcat::python {

struct StringPart {
  StringLiteral literal;
  std::vector<StringPiece> pieces;
};

struct FlatLine {
  std::string code;
  // Each run of adjacent literals, in order. Offsets are those of the file.
  llvm::SmallVector<llvm::SmallVector<StringPart, 1>, 4> strings;
  bool is_too_long = false;  // `strings` is then incomplete
};

[[nodiscard]] FlatLine flatten(std::string_view text, const Line& line);

// Makes a header or a decorator a whole statement, and hides syntax that the grammar lacks or
// mistakes. Gives the number of bytes that it put in front.
size_t complete_statement(std::string& code, LineKind kind);

}  // namespace assertcat::python

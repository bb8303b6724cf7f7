// What stands before a file's first declaration. It is all that most files are read for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assertcat::go {

struct ImportSpec {
  std::string name;  // empty if none is written
  std::string path;
};

struct Header {
  std::string constraint;  // as a //go:build line has it; empty if there is none
  std::string package;
  std::vector<ImportSpec> imports;
  size_t end = 0;  // of the header, or of its valid part
  bool is_valid = false;
};

[[nodiscard]] Header read_header(std::string_view text);

}  // namespace assertcat::go

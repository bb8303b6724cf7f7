// Valid Go that tree-sitter's grammar refuses, and changes of single bytes that it accepts.
#pragma once

#include <string_view>
#include <vector>

namespace assertcat::go {

struct Patch {
  size_t offset;
  char byte;
};

// For the declaration that runs from `begin` to the end of `text`, where two line breaks follow it.
[[nodiscard]] std::vector<Patch> patches_for_grammar(std::string_view text, size_t begin);

}  // namespace assertcat::go

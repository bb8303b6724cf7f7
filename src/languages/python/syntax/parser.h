#pragma once

#include <string_view>

#include <llvm/Support/Allocator.h>

#include "languages/python/syntax/flat_line.h"
#include "languages/python/syntax/node.h"
#include "model/catalog.h"

namespace assertcat::python {

// Where the nodes of one line come from and go.
struct ParseTarget {
  std::string_view text;  // the whole file
  const Line& line;
  int index;
  Module* module;
  llvm::BumpPtrAllocator& memory;
  Shortcuts shortcuts;
};

// Gives a kStatement, or a kUnparsed that says why not.
[[nodiscard]] const Node& parse_line(const ParseTarget& target, FlatLine flat);

}  // namespace assertcat::python

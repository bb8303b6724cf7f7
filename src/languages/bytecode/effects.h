#pragma once

#include <cstddef>
#include <string_view>

#include "languages/bytecode/code.h"
#include "languages/bytecode/reader.h"

namespace assertcat::bytecode {

// What the opcodes of a machine do, as text with a cell of four characters for each: the slots that
// it pops, those that it pushes, the bytes of operands to skip, and "!" if it can throw. A digit is
// 0 where the front end works it out. "--- " is no opcode.
struct Effects {
  static constexpr size_t kCellSize = 4;

  std::string_view cells;

  [[nodiscard]] constexpr size_t opcodes() const { return cells.size() / kCellSize; }

  template <class Reader>
  void apply(size_t opcode, Step& step, Reader& operands) const {
    if (opcode >= opcodes() || cells[opcode * kCellSize] == '-') throw_corrupt("code");
    const std::string_view cell = cells.substr(opcode * kCellSize, kCellSize);
    step.pops = cell[0] - '0';
    step.pushes = cell[1] - '0';
    operands.skip(cell[2] - '0');
    step.may_throw = cell[3] == '!';
  }
};

}  // namespace assertcat::bytecode

// Finds what a method passes to its calls, by following constants through the operand stack and
// the locals along every branch and into every exception handler, to a fixed point.
#pragma once

#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "languages/bytecode/budget.h"
#include "languages/bytecode/code.h"

namespace assertcat::bytecode {

inline constexpr size_t kMaxAlternatives = 256;

// All that one slot can hold.
struct Value {
  std::vector<Constant> constants;  // sorted; empty if any path brings something else
  bool too_many = false;            // empty only because there are more than kMaxAlternatives
  // On the way here, a variable that helped to choose among them is tested again, so some may never
  // arrive.
  bool retested = false;

  // The constant, if it is the only one and is of this type.
  [[nodiscard]] const Constant* only(Constant::Type type) const {
    return constants.size() == 1 && constants[0].type == type ? constants.data() : nullptr;
  }
};

struct Call {
  uint32_t offset = 0;
  uint32_t callee = 0;
  std::vector<Value> arguments;  // one for each slot, the first argument first
};

// The calls to `watched` callees that some path reaches, by offset. Throws Unreadable if the code
// is not valid or is past a limit.
[[nodiscard]] std::vector<Call> trace_calls(const Code& code,
                                            llvm::function_ref<bool(uint32_t callee)> watched,
                                            Budget& budget);

}  // namespace assertcat::bytecode

// A method as both virtual machines see it: steps that work on an operand stack and on locals.
// Each front end lowers its instructions to these, keeping only what can carry a constant.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace assertcat::bytecode {

struct Constant {
  enum class Type : uint8_t { kNull, kInteger, kText, kStaticField };

  Type type = Type::kNull;
  uint32_t value = 0;  // the integer, or the front end's own number for the text or field

  auto operator<=>(const Constant&) const = default;
};

enum class Action : uint8_t {
  kCompute,     // pops `pops` slots, and pushes `pushes` slots that are not known
  kCall,        // the same; `operand` names the callee
  kMention,     // the same; `operand` names a method or type that is referred to but not called
  kConstant,    // pushes {constant, operand}
  kLoad,        // pushes the local `operand`
  kStore,       // pops into the local `operand`, which is not known afterwards unless `pops` is 1
  kDuplicate,   // copies the top `pushes` slots to below the top `pops` slots
  kSwap,        // exchanges the top two slots
  kEmptyStack,  // pops everything
};

struct Step {
  uint32_t offset = 0;  // of the instruction, in bytes
  Action action = Action::kCompute;
  Constant::Type constant = Constant::Type::kNull;
  bool falls_through = true;
  bool may_throw = false;
  uint32_t pops = 0;
  uint32_t pushes = 0;
  uint32_t operand = 0;

  [[nodiscard]] bool loads_text() const {
    return action == Action::kConstant && constant == Constant::Type::kText;
  }

  void push_constant(Constant::Type type, uint32_t value) {
    action = Action::kConstant;
    constant = type;
    operand = value;
  }
};

struct Jump {
  uint32_t from = 0;  // offsets, both
  uint32_t to = 0;
};

struct Handler {
  uint32_t start = 0;  // it guards the offsets from `start` up to but not including `end`
  uint32_t end = 0;
  uint32_t target = 0;
  bool gets_exception = true;  // on its stack
  bool catches_all = false;    // so that later handlers of the same step get nothing
};

struct Code {
  std::vector<Step> steps;  // by offset
  std::vector<Jump> jumps;  // by `from`
  std::vector<Handler> handlers;
};

}  // namespace assertcat::bytecode

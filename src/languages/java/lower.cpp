#include "languages/java/lower.h"

#include <array>

#include "languages/bytecode/effects.h"

namespace assertcat::java {
namespace {

using bytecode::Action;
using bytecode::Step;
using Type = bytecode::Constant::Type;

enum Opcode : uint8_t {
  kAconstNull = 0x01,
  kIconst0 = 0x03,
  kIconst5 = 0x08,
  kLdc = 0x12,
  kLdcW = 0x13,
  kIload = 0x15,
  kAload3 = 0x2D,
  kIstore = 0x36,
  kAstore3 = 0x4E,
  kDup = 0x59,
  kSwap = 0x5F,
  kIinc = 0x84,
  kIfeq = 0x99,
  kGoto = 0xA7,
  kJsr = 0xA8,
  kRet = 0xA9,
  kTableswitch = 0xAA,
  kLookupswitch = 0xAB,
  kReturn = 0xB1,
  kGetstatic = 0xB2,
  kGetfield = 0xB4,
  kPutfield = 0xB5,
  kInvokevirtual = 0xB6,
  kInvokestatic = 0xB8,
  kInvokeinterface = 0xB9,
  kInvokedynamic = 0xBA,
  kAthrow = 0xBF,
  kWide = 0xC4,
  kMultianewarray = 0xC5,
  kIfnull = 0xC6,
  kIfnonnull = 0xC7,
  kGotoW = 0xC8,
  kJsrW = 0xC9,
};

constexpr bytecode::Effects kEffects{
    "000 000 000 000 000 000 000 000 000 020 020 010 010 010 020 020 "  // 00 constants
    "011 012 010 010 022 000 000 000 000 000 000 000 000 000 000 000 "  // 10 ldc, loads
    "000 000 000 000 000 000 000 000 000 000 000 000 000 000 210!220!"  // 20 loads
    "210!220!210!210!210!210!000 000 000 000 000 000 000 000 000 000 "  // 30 array loads, stores
    "000 000 000 000 000 000 000 000 000 000 000 000 000 000 000 300!"  // 40 stores
    "400!300!400!300!300!300!300!100 200 110 210 310 220 320 420 200 "  // 50 array stores, stack
    "210 420 210 420 210 420 210 420 210 420 210 420 210!420!210 420 "  // 60 add, sub, mul, div
    "210!420!210 420 110 220 110 220 210 320 210 320 210 320 210 420 "  // 70 rem, neg, shifts, and
    "210 420 210 420 000 120 110 120 210 210 220 110 120 120 210 220 "  // 80 or, xor, conversions
    "210 110 110 110 410 210 210 410 410 100 100 100 100 100 100 200 "  // 90 comparisons, branches
    "200 200 200 200 200 200 200 000 000!000 100 100 100 200 100 200 "  // A0 branches, returns
    "100 000 000!000!000!000!000!000!000!000!000!012!111!112!110!100!"  // B0 members, objects
    "002!112!100!100!--- 012!100 100 000 000!"};                        // C0 checkcast to jsr_w
static_assert(kEffects.opcodes() == kJsrW + 1);

// Loads and stores come in the order int, long, float, double, reference.
constexpr std::array<uint32_t, 5> kSlotsByType = {1, 2, 1, 2, 1};

// Reads one type of a descriptor.
uint32_t take_type(Reader& descriptor) {
  uint8_t letter = descriptor.u8();
  const bool is_array = letter == '[';
  while (letter == '[') letter = descriptor.u8();
  if (letter == 'L') {
    while (descriptor.u8() != ';') continue;
  }
  if (is_array) return 1;
  return letter == 'V' ? 0 : letter == 'J' || letter == 'D' ? 2 : 1;
}

class Lowering {
 public:
  Lowering(const ConstantPool& pool, const MethodBody& body, bytecode::Budget& budget)
      : pool_(pool), budget_(budget), reader_(body.instructions, "code") {
    code_.handlers = body.handlers;
  }

  bytecode::Code run() {
    while (!reader_.at_end()) {
      step_ = {.offset = static_cast<uint32_t>(reader_.position())};
      read_instruction();
      code_.steps.push_back(step_);
    }
    budget_.spend_on_analysis(4 * code_.steps.size());
    // What a subroutine, of Java 5 and before, does to the locals is not followed.
    for (Step& step : code_.steps) {
      if (has_subroutine_ && step.action == Action::kLoad) step.action = Action::kCompute;
    }
    return std::move(code_);
  }

 private:
  void read_instruction() {
    uint8_t opcode = reader_.u8();
    wide_ = opcode == kWide;
    if (wide_) opcode = reader_.u8();
    kEffects.apply(opcode, step_, reader_);

    const auto within = [&](Opcode first, Opcode last) {
      return opcode >= first && opcode <= last;
    };
    if (within(kAconstNull, kIconst5) || within(kLdc, kLdcW)) {
      read_constant(opcode);
    } else if (within(kIload, kAload3) || within(kIstore, kAstore3) || opcode == kIinc) {
      read_local_access(opcode);
    } else if (within(kDup, kSwap)) {
      step_.action = opcode == kSwap ? Action::kSwap : Action::kDuplicate;
    } else if (within(kIfeq, kReturn) || within(kIfnull, kJsrW) || opcode == kAthrow) {
      read_control(opcode);
    } else if (within(kGetstatic, kPutfield)) {
      read_field_access(opcode);
    } else if (within(kInvokevirtual, kInvokedynamic)) {
      read_call(opcode);
    } else if (opcode == kMultianewarray) {
      step_.pops = reader_.u8();
    }
  }

  void read_constant(uint8_t opcode) {
    if (opcode == kAconstNull) return step_.push_constant(Type::kNull, 0);
    if (opcode <= kIconst5) return step_.push_constant(Type::kInteger, opcode - kIconst0);
    step_.action = Action::kMention;
    step_.operand = opcode == kLdc ? reader_.u8() : reader_.u16();
    if (pool_.tag(step_.operand) == Tag::kString) step_.push_constant(Type::kText, step_.operand);
  }

  uint32_t read_local_number() { return wide_ ? reader_.u16() : reader_.u8(); }

  void read_local_access(uint8_t opcode) {
    if (opcode == kIinc) {
      step_.action = Action::kStore;
      step_.operand = read_local_number();
      reader_.skip(wide_ ? 2 : 1);
      return;
    }
    // Five opcodes that take a number, then four of each type for the locals 0 to 3.
    const bool loads = opcode < kIstore;
    const size_t form = opcode - (loads ? kIload : kIstore);
    const bool numbered = form < kSlotsByType.size();
    const size_t short_form = form - kSlotsByType.size();
    const uint32_t slots = kSlotsByType[numbered ? form : short_form / 4];
    step_.operand = numbered ? read_local_number() : short_form % 4;
    (loads ? step_.pushes : step_.pops) = slots;
    step_.action = !loads ? Action::kStore : slots == 1 ? Action::kLoad : Action::kCompute;
  }

  void jump_by(uint32_t distance) {
    code_.jumps.push_back({step_.offset, step_.offset + distance});
  }

  void read_control(uint8_t opcode) {
    const auto read_distance = [&] {
      return opcode >= kGotoW ? reader_.number<int32_t>() : reader_.number<int16_t>();
    };
    if (opcode == kJsr || opcode == kJsrW) {
      // Like a handler, a subroutine starts with one slot; the caller goes on as it was.
      has_subroutine_ = true;
      const bytecode::Handler entry{step_.offset, step_.offset + 1, step_.offset + read_distance()};
      budget_.spend_on_analysis(code_.handlers.size());
      code_.handlers.insert(code_.handlers.begin(), entry);
      return;
    }
    step_.falls_through = opcode < kGoto || opcode == kIfnull || opcode == kIfnonnull;
    if (opcode <= kGoto || opcode >= kIfnull) {
      jump_by(read_distance());
    } else if (opcode == kRet) {
      read_local_number();
    } else if (opcode == kTableswitch || opcode == kLookupswitch) {
      read_switch(opcode);
    }
  }

  void read_switch(uint8_t opcode) {
    reader_.align_to_four();
    jump_by(reader_.u32());
    int64_t cases = reader_.number<int32_t>();
    if (opcode == kTableswitch) cases = reader_.number<int32_t>() - cases + 1;
    for (; cases > 0; --cases) {
      if (opcode == kLookupswitch) reader_.skip(4);
      jump_by(reader_.u32());
    }
  }

  std::string_view read_member() {
    step_.operand = reader_.u16();
    const std::string_view descriptor = pool_.member(step_.operand).descriptor;
    budget_.spend_on_analysis(descriptor.size());
    return descriptor;
  }

  void read_field_access(uint8_t opcode) {
    Reader descriptor(read_member(), "type of a field");
    const uint32_t slots = take_type(descriptor);
    (opcode == kGetstatic || opcode == kGetfield ? step_.pushes : step_.pops) = slots;
    if (opcode >= kGetfield) ++step_.pops;
    if (opcode == kGetstatic && slots == 1) step_.push_constant(Type::kStaticField, step_.operand);
  }

  void read_call(uint8_t opcode) {
    const std::string_view text = read_member();
    if (opcode >= kInvokeinterface) reader_.skip(2);
    step_.action = opcode == kInvokedynamic ? Action::kMention : Action::kCall;
    step_.pops = opcode == kInvokestatic || opcode == kInvokedynamic ? 0 : 1;
    Reader descriptor(text, "type of a method", 1);
    while (!text.substr(descriptor.position()).starts_with(')'))
      step_.pops += take_type(descriptor);
    descriptor.skip(1);
    step_.pushes = take_type(descriptor);
  }

  const ConstantPool& pool_;
  bytecode::Budget& budget_;
  Reader reader_;
  bytecode::Code code_;
  Step step_;
  bool wide_ = false;
  bool has_subroutine_ = false;
};

}  // namespace

bytecode::Code lower(const ConstantPool& pool, const MethodBody& body, bytecode::Budget& budget) {
  return Lowering(pool, body, budget).run();
}

}  // namespace assertcat::java

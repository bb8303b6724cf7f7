#include "languages/dotnet/lower.h"

#include <algorithm>
#include <map>

#include "languages/bytecode/effects.h"
#include "languages/dotnet/method_body.h"

namespace assertcat::dotnet {
namespace {

using bytecode::Action;
using bytecode::Step;
using Type = bytecode::Constant::Type;

// An opcode of two bytes, FE and another, is numbered kExtended plus the second.
enum Opcode : uint16_t {
  kLdarg0 = 0x02,
  kLdloc0 = 0x06,
  kStloc0 = 0x0A,
  kLdargS = 0x0E,
  kStlocS = 0x13,
  kLdnull = 0x14,
  kLdcI40 = 0x16,
  kLdcI4S = 0x1F,
  kLdcI4 = 0x20,
  kDup = 0x25,
  kJmp = 0x27,
  kCall = 0x28,
  kCalli = 0x29,
  kRet = 0x2A,
  kBrS = 0x2B,
  kBr = 0x38,
  kSwitch = 0x45,
  kCallvirt = 0x6F,
  kLdstr = 0x72,
  kNewobj = 0x73,
  kThrow = 0x7A,
  kStfld = 0x7D,
  kLdtoken = 0xD0,
  kEndfinally = 0xDC,
  kLeave = 0xDD,
  kLeaveS = 0xDE,
  kPrefix = 0xFE,
  kExtended = 0x100,
  kLdftn = 0x106,
  kLdvirtftn = 0x107,
  kLdarg = 0x109,
  kStloc = 0x10E,
  kEndfilter = 0x111,
  kRethrow = 0x11A,
  kReadonly = 0x11E,
};

constexpr bytecode::Effects kEffects{
    "000 000 000 000 000 000 000 000 000 000 000 000 000 000 000 000 "  // 00 arguments, locals
    "000 000 000 000 000 000 000 000 000 000 000 000 000 000 000 000 "  // 10 locals, constants
    "000 018 014 018 --- 110 100 000!000!000!000 000 100 100 200 200 "  // 20 calls, branches
    "200 200 200 200 200 200 200 200 000 100 100 200 200 200 200 200 "  // 30 branches
    "200 200 200 200 200 100 110!110!110!110!110!110!110!110!110!110!"  // 40 switch, ldind
    "110!200!200!200!200!200!200!200!210 210 210 210!210!210!210!210 "  // 50 stind, arithmetic
    "210 210 210 210 210 110 110 110 110 110 110 110 110 110 110 000!"  // 60 bits, conv, callvirt
    "204!114!000 000!004!114 110 --- --- 114!100!114!114!200!014!014!"  // 70 objects, fields
    "104!204!110!110!110!110!110!110!110!110!110!110!114!114!110!214!"  // 80 conv.ovf, arrays
    "210!210!210!210!210!210!210!210!210!210!210!300!300!300!300!300!"  // 90 ldelem, stelem
    "300!300!300!214!304!114!--- --- --- --- --- --- --- --- --- --- "  // A0 stelem, unbox.any
    "--- --- --- 110!110!110!110!110!110!110!110!--- --- --- --- --- "  // B0 conv.ovf
    "--- --- 114!110!--- --- 114!--- --- --- --- --- --- --- --- --- "  // C0 typed references
    "010 110 110 110 110!110!210!210!210!210!210!210!000 000 000 200!"  // D0 ldtoken, ovf, leave
    "110 --- --- --- --- --- --- --- --- --- --- --- --- --- --- --- "  // E0 conv.u
    "--- --- --- --- --- --- --- --- --- --- --- --- --- --- --- --- "  // F0
    "010 210 210 210 210 210 010 110!--- 000 000 000 000 000 000 110!"  // FE 00 compare, variables
    "--- 100 001 000 000 104!004 300!300!001 000!--- 014 110 000 "};    // FE 10 prefixes, blocks
static_assert(kEffects.opcodes() == kReadonly + 1);

// Arguments are numbered after the locals, and are treated alike.
constexpr uint32_t kFirstArgument = 0x10000;

class Lowering {
 public:
  Lowering(const Metadata& metadata, const MethodBody& body, bytecode::Budget& budget)
      : metadata_(metadata), body_(body), budget_(budget), reader_(body.instructions, "code") {}

  bytecode::Code run() {
    budget_.spend_on_analysis(4 * body_.instructions.size() + 16 * body_.clauses.size());
    while (!reader_.at_end()) {
      step_ = {.offset = static_cast<uint32_t>(reader_.position())};
      read_instruction();
      code_.steps.push_back(step_);
    }
    for (const Clause& clause : body_.clauses) add_handlers(clause);
    for (Step& step : code_.steps) {
      if (step.action != Action::kLoad) continue;
      const auto trusted = trusted_.find(step.operand);
      if (trusted != trusted_.end() && !trusted->second.holds(step.offset)) {
        step.action = Action::kCompute;
      }
    }
    return std::move(code_);
  }

 private:
  void read_instruction() {
    uint16_t opcode = reader_.u8();
    if (opcode == kPrefix) opcode = kExtended + reader_.u8();
    kEffects.apply(opcode, step_, reader_);

    const auto within = [&](Opcode first, Opcode last) {
      return opcode >= first && opcode <= last;
    };
    if (within(kLdarg0, kStlocS) || within(kLdarg, kStloc)) {
      read_variable_access(opcode);
    } else if (within(kLdnull, kLdcI4) || opcode == kLdstr) {
      read_constant(opcode);
    } else if (opcode == kDup) {
      step_.action = Action::kDuplicate;
    } else if (within(kCall, kCalli) || opcode == kCallvirt || opcode == kNewobj) {
      read_call(opcode);
    } else if (opcode == kStfld) {
      // Setting a field is no different, to us, from calling a setter.
      step_.action = Action::kCall;
      step_.operand = reader_.u32();
    } else if (opcode == kJmp || opcode == kLdtoken || within(kLdftn, kLdvirtftn)) {
      step_.action = Action::kMention;
      step_.operand = reader_.u32();
    } else if (within(kBrS, kSwitch) || within(kLeave, kLeaveS)) {
      read_branch(opcode);
    }
    constexpr std::array kEnds = {kJmp,        kRet,   kBrS,    kBr,        kThrow,
                                  kEndfinally, kLeave, kLeaveS, kEndfilter, kRethrow};
    step_.falls_through = std::ranges::find(kEnds, opcode) == kEnds.end();
  }

  void read_constant(uint16_t opcode) {
    if (opcode == kLdnull) return step_.push_constant(Type::kNull, 0);
    if (opcode == kLdstr) return step_.push_constant(Type::kText, reader_.u32());
    step_.push_constant(Type::kInteger, opcode == kLdcI4    ? reader_.number<int32_t>()
                                        : opcode == kLdcI4S ? reader_.number<int8_t>()
                                                            : opcode - kLdcI40);
  }

  void read_variable_access(uint16_t opcode) {
    enum Access { kLoad, kTakeAddress, kStore };
    Access access = opcode < kStloc0 ? kLoad : kStore;
    if (opcode < kLdargS) {
      step_.operand = (opcode - kLdarg0) % 4 + (opcode < kLdloc0 ? kFirstArgument : 0);
    } else {
      // Both the short and the long forms come as three for arguments, then three for locals.
      const bool is_long = opcode >= kLdarg;
      const int form = opcode - (is_long ? kLdarg : kLdargS);
      access = static_cast<Access>(form % 3);
      step_.operand = (is_long ? reader_.u16() : reader_.u8()) + (form < 3 ? kFirstArgument : 0);
    }
    (access == kStore ? step_.pops : step_.pushes) = 1;
    if (access == kTakeAddress) {
      trust_only_within(step_.operand, {0, 0});
    } else {
      step_.action = access == kLoad ? Action::kLoad : Action::kStore;
    }
  }

  void read_call(uint16_t opcode) {
    step_.action = Action::kCall;
    step_.operand = reader_.u32();
    const Signature signature = signature_of(metadata_, step_.operand);
    step_.pops = signature.parameters + (signature.has_this && opcode != kNewobj ? 1 : 0) +
                 (opcode == kCalli ? 1 : 0);
    step_.pushes = signature.returns || opcode == kNewobj ? 1 : 0;
  }

  void read_branch(uint16_t opcode) {
    if (opcode == kSwitch) {
      Reader cases(reader_.take(uint64_t{4} * reader_.u32()), "code");
      while (!cases.at_end()) jump_by(cases.u32());
      return;
    }
    const bool is_short = opcode < kBr || opcode == kLeaveS;
    const uint32_t target =
        jump_by(is_short ? reader_.number<int8_t>() : reader_.number<int32_t>());
    if (opcode < kLeave) return;
    step_.action = Action::kEmptyStack;
    budget_.spend_on_analysis(8 * body_.clauses.size());
    for (const Clause& clause : body_.clauses) {
      if (clause.type == Clause::Type::kFinally && clause.guarded.holds(step_.offset) &&
          !clause.guarded.holds(target)) {
        code_.jumps.push_back({step_.offset, clause.handler.start});
      }
    }
  }

  uint32_t jump_by(uint32_t distance) {
    const uint32_t target = reader_.position() + distance;
    code_.jumps.push_back({step_.offset, target});
    return target;
  }

  void add_handlers(const Clause& clause) {
    using enum Clause::Type;
    const bool gets_exception = clause.type == kCatch || clause.type == kFilter;
    const auto [start, end] = clause.guarded;
    code_.handlers.push_back({start, end, clause.handler.start, gets_exception});
    if (clause.type == kFilter) {
      code_.handlers.push_back({start, end, clause.filter_start});
      distrust_stores_in({clause.filter_start, clause.handler.start});
    } else if (clause.type != kCatch) {
      distrust_stores_in(clause.handler);
    }
  }

  // Such a block runs on the way to somewhere else, and no jump carries its stores there.
  void distrust_stores_in(Range block) {
    const auto first = std::ranges::lower_bound(code_.steps, block.start, {}, &Step::offset);
    auto step = first;
    for (; step != code_.steps.end() && step->offset < block.end; ++step) {
      if (step->action == Action::kStore) trust_only_within(step->operand, block);
    }
    budget_.spend_on_analysis(4 * (step - first));
  }

  void trust_only_within(uint32_t variable, Range range) {
    Range& trusted = trusted_[variable];
    trusted = {std::max(trusted.start, range.start), std::min(trusted.end, range.end)};
  }

  const Metadata& metadata_;
  const MethodBody& body_;
  bytecode::Budget& budget_;
  Reader reader_;
  bytecode::Code code_;
  Step step_;
  // For a variable that can change unseen: where a load still gives what was last seen stored.
  std::map<uint32_t, Range> trusted_;
};

}  // namespace

bytecode::Code lower(const PeFile& file, const Metadata& metadata, Token method,
                     bytecode::Budget& budget) {
  return Lowering(metadata, read_body(file, metadata, method), budget).run();
}

}  // namespace assertcat::dotnet

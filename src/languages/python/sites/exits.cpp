// The part of Guards that follows `return`, `raise`, `break` and `continue`.
#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/sites/guards.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

constexpr Exits kMayRaise{0, kFallsThrough | kRaises};
constexpr int kMaxCallees = 8;

Exits only(unsigned exit) { return {exit, exit}; }

}  // namespace

// Up to line `end`, if that is given.
Exits Guards::exits_of_block(int header, int end) {
  Module& module = *place_.module;
  using enum Raises::Hazard;
  // Around a message that is written out, only a jump counts.
  const bool only_jumps = place_.standard == Standard::kWrittenOut && place_.callees == 0;
  Exits exits;
  for (const int line : raises_.statements_with(only_jumps         ? kJump
                                                : place_.is_caught ? kAnything
                                                                   : kRaise,
                                                module, header)) {
    if ((end != kNoLine && line >= end) || (exits.maybe & kFallsThrough) == 0) break;
    if (!state_.take_step()) return kMayRaise;
    exits = exits.then(exits_of_statement(line, end_of_statement(module, line)));
  }
  return exits;
}

Exits Guards::exits_of_statement(int first, int end) {
  Module& module = *place_.module;
  const Node& statement = module.statement(first);
  const Exits start = place_.standard == Standard::kWrittenOut && place_.callees == 0
                          ? Exits()
                          : exits_of_expression(statement);
  const Exits rest = [&]() -> Exits {
    switch (effective_kind(module, first)) {
      case LineKind::kReturn:
        return only(kReturns);
      case LineKind::kRaise:
        return only(kRaises);
      case LineKind::kBreak:
        return only(kBreaks);
      case LineKind::kContinue:
        return only(kContinues);
      case LineKind::kAssert: {
        // One that we cannot evaluate is meant to hold, unless something catches it.
        const Answer holds =
            module.subject(first).is(kAssert) ? ask(module.subject(first)[0]) : Answer::kEither;
        return holds == Answer::kNo                             ? only(kRaises)
               : holds == Answer::kUnproved && place_.is_caught ? kMayRaise
                                                                : Exits();
      }
      case LineKind::kIf:
        return exits_of_branches(first, end);
      case LineKind::kMatch:
        return exits_of_branches(first + 1, end);
      case LineKind::kFor:
      case LineKind::kWhile: {
        // A `break` in the loop ends it, while one in its `else` ends the loop around it.
        constexpr unsigned kEnded = 32;
        const int otherwise = module.lines()[first].after;
        const Exits turns = exits_of_turns(first);
        if (otherwise == end && turns.maybe != 0 && (turns.maybe & (kReturns | kRaises)) == 0)
          return {};
        return turns.then(only(kEnded), kBreaks)
            .then(otherwise < end ? exits_of_block(otherwise) : Exits())
            .then({}, kEnded);
      }
      case LineKind::kTry:
        return exits_of_try(first, end);
      case LineKind::kWith: {
        // Its manager may swallow an exception.
        const Exits exits = exits_of_block(first);
        if ((exits.sure & kFallsThrough) == 0 && (exits.maybe & kRaises) != 0)
          last_unproved_ = &statement;
        return catches(module, first) ? exits.then({}, kRaises)
                                      : exits.then({0, kFallsThrough | kRaises}, kRaises);
      }
      default:
        return {};
    }
  }();
  if (rest.sure == kRaises && last_unproved_ == nullptr) last_unproved_ = &statement;
  return start.then(rest);
}

Exits Guards::exits_of_expression(const Node& node) {
  if (node.is(kLambda) || node.is(kAnnotation)) return {};
  Exits exits;
  for (const Node* child : node.children) exits = exits.then(exits_of_expression(*child));
  // Which of its parts run, we do not work out.
  if (exits != Exits() && (node.is(kBoolean) || node.is(kConditional) || node.is(kComprehension))) {
    return (exits.sure & kFallsThrough) != 0 ? exits : kMayRaise;
  }
  if (node.is(kCall) && raises_.may_raise(node)) return exits.then(exits_of_callee(node));
  // Whoever runs a generator may leave it unfinished.
  if (node.is(kYield) && place_.callees == 0 &&
      decorators_of(scope_of(node).function().definition()).empty()) {
    last_unproved_ = &node;
    return kMayRaise;
  }
  const bool unpacks = node.is(kAssign) && node[0].is(kTuple) && !node[0].children.empty();
  const bool may_fail =
      node.is(kCall) || node.is(kBinary) || unpacks || (node.is(kAttribute) && !node.is_callee());
  if (binder_of(node) != nullptr || !(node.is(kSubscript) || (place_.is_caught && may_fail)))
    return exits;
  Value value = evaluate_as_chosen(state_, node, place_.frame);
  if (unpacks) value = read_assigned(state_, node[0][0], value);
  if (value.is(Cause::kRaises)) {
    last_unproved_ = &node;
    return exits.then(node.is(kCall) ? kMayRaise : only(kRaises));
  }
  // What the message's values alone decide may fail for some of them.
  const bool is_harmless =
      node.is(kCall) && (is_among("debug error info print warning", node[0].text) ||
                         !state_.resolver.classes.callees(node).empty());
  const bool is_in_doubt = place_.is_caught || value.is(Cause::kReboundElsewhere) ||
                           (place_.callees > 0 && value.is(Cause::kMayChange));
  if (!is_in_doubt || is_harmless || (!value.is<Unknown>() && !value.is<Foreign>())) return exits;
  const Origins found = origins(node);
  if (!found.is_selected || found.is_environment) return exits;
  last_unproved_ = &node;
  return kMayRaise;
}

Exits Guards::exits_of_callee(const Node& call) {
  const Value callee = evaluate_as_chosen(state_, call[0], place_.frame);
  const FramePtr frame = enter(state_, call, place_.frame, callee);
  // It is a function of ours that may raise, or whatever took its place.
  if (callee.is(Cause::kReboundElsewhere) && !state_.resolver.classes.callees(call).empty()) {
    last_unproved_ = &call;
    return kMayRaise;
  }
  if (!frame || is_generator(*frame->node) || place_.callees == kMaxCallees) return {};
  const Origins given = origins(call);
  const bool is_selective = given.is_selected || given.is_fixed || in_loop_ == InLoop::kYes;
  const Place inside{frame->node->module, frame,
                     is_selective ? Standard::kInCallee : Standard::kWrittenOut, place_.is_caught,
                     place_.callees + 1};
  const llvm::SaveAndRestore outside(place_, inside);
  const llvm::SaveAndRestore frozen(state_.choices.allow, Choices::Allow::kNone);
  const Exits exits = frame->node->is(kLambda)
                          ? exits_of_expression(frame->node->last())
                          : exits_of_block(frame->node->line).then({}, kReturns);
  // It is taken to return unless it surely cannot, so that it makes no call conditional.
  return (exits.sure & kFallsThrough) != 0 && !place_.is_caught ? Exits() : exits;
}

Exits Guards::exits_of_branches(int first, int end) {
  if (first >= end) return {};
  const std::span<const Line> lines = place_.module->lines();
  std::vector<std::tuple<Answer, Exits, int>> branches;
  Exits rest;
  for (int line = first; line < end; line = lines[line].after) {
    const Answer answer = ask_clause(line);
    if (answer == Answer::kYes) {
      rest = exits_of_block(line);
      break;
    }
    if (answer != Answer::kNo) branches.emplace_back(answer, exits_of_block(line), line);
  }
  for (const auto& [answer, taken, line] : llvm::reverse(branches)) {
    if (answer == Answer::kUnproved && taken != rest)
      last_unproved_ = &place_.module->subject(line);
    rest = answer == Answer::kEither ? rest.either(taken) : rest.one_of(taken);
  }
  return rest;
}

Exits Guards::exits_of_turn(const Node& loop, const Value& items, size_t index) {
  const llvm::SaveAndRestore frozen(state_.choices.allow, Choices::Allow::kNone);
  const llvm::SaveAndRestore turn(place_.frame, make_turn(loop, place_.frame, items, index));
  return exits_of_block(loop.line).then({}, kContinues);
}

// Of all turns of a loop, one after the other.
Exits Guards::exits_of_turns(int header) {
  const Node& subject = place_.module->subject(header);
  const Exits any_turn = [&] {
    const llvm::SaveAndRestore frozen(state_.choices.allow, Choices::Allow::kNone);
    return exits_of_block(header).then({}, kContinues);
  }();
  const bool may_look_up =
      contains(place_.module->text_of_lines(header, place_.module->lines()[header].after), "[");
  const Value source =
      subject.is(kFor) ? evaluate_as_chosen(state_, subject.last(), place_.frame) : Value();
  const Value items = iterate(state_, source);
  if (items.is(Collection::kTuple) && (any_turn != Exits() || (may_look_up && place_.is_caught))) {
    Exits exits;
    for (size_t turn = 0; turn < items.items().size() && (exits.maybe & kFallsThrough) != 0; ++turn)
      exits = exits.then(exits_of_turn(subject, items, turn));
    return exits;
  }
  const Answer runs = subject.is(kFor)
                          ? (any_turn == Exits() ? Answer::kEither : judge(subject.last()))
                          : ask(subject);
  if (runs == Answer::kNo) return {};
  // Only a jump ends a loop whose test always holds.
  if (runs == Answer::kYes) {
    if (any_turn.sure != any_turn.maybe || last_unproved_ == nullptr) last_unproved_ = &subject;
    const unsigned jumps = any_turn.maybe & ~kFallsThrough;
    return {(jumps & (jumps - 1)) == 0 ? jumps : any_turn.sure & ~kFallsThrough, jumps};
  }
  const bool may_leave_early = (any_turn.maybe & ~kFallsThrough) != 0;
  return runs == Answer::kEither || !may_leave_early ? any_turn.either({}) : any_turn.one_of({});
}

Exits Guards::exits_of_try(int first, int end) {
  const std::span<const Line> lines = place_.module->lines();
  Exits exits = [&] {
    const llvm::SaveAndRestore caught(place_.is_caught,
                                      place_.is_caught || catches(*place_.module, first));
    return exits_of_block(first);
  }();
  const bool is_unproved = exits.sure == 0 && (exits.maybe & kRaises) != 0;
  std::optional<Exits> handlers;
  Exits otherwise;
  Exits finally;
  for (int line = lines[first].after; line < end; line = lines[line].after) {
    const Exits clause = exits_of_block(line);
    if (lines[line].kind == LineKind::kExcept)
      handlers = handlers ? handlers->one_of(clause) : clause;
    if (lines[line].kind == LineKind::kElse) otherwise = clause;
    if (lines[line].kind == LineKind::kFinally) finally = clause;
  }
  // Anything may raise, but only a `raise` is sure to.
  const unsigned unraised = Exits{exits.maybe & ~kRaises, 0}.then(otherwise).sure;
  exits = exits.then(otherwise);
  if (handlers) {
    if ((exits.sure & kFallsThrough) == 0 && last_unproved_ == nullptr)
      last_unproved_ = &place_.module->statement(first + 1);
    exits = exits.then(*handlers, kRaises)
                .either({is_unproved ? handlers->sure & unraised : 0, handlers->maybe});
  }
  return finally.then(exits);
}

}  // namespace assertcat::python

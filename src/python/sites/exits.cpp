// The part of Guards that follows `return`, `raise`, `break` and `continue`.
#include <algorithm>

#include <llvm/ADT/Sequence.h>

#include "python/sites/guards.h"

namespace assertcat::python {

Guards::Exits Guards::Exits::then(Exits next) const {
  const auto join = [](unsigned before, unsigned after) {
    return (before & kFallsThrough) != 0 ? (before & ~kFallsThrough) | after : before;
  };
  return {join(sure, next.sure), join(maybe, next.maybe)};
}

Guards::Exits Guards::Exits::turning(Exit exit) const {
  const auto turn = [exit](unsigned ways) {
    return (ways & exit) != 0 ? (ways & ~exit) | kFallsThrough : ways;
  };
  return {turn(sure), turn(maybe)};
}

LineKind Guards::kind_at(int line) const {
  const std::string_view text = std::string_view(module_->source().text).substr(lines_[line].begin);
  const auto calls = [&](std::string_view name) { return text.starts_with(name); };
  const bool exits = calls("sys.exit(") || calls("exit(") || calls("quit(") || calls("os._exit(");
  return exits ? LineKind::kRaise : lines_[line].kind;
}

Guards::Exits Guards::exits_of_lines(int first, int end) {
  Exits exits;
  while (first < end && (exits.maybe & kFallsThrough) != 0) {
    int after = lines_[first].after;
    while (after < end && lines_[after].continues_statement()) after = lines_[after].after;
    exits = exits.then(exits_of_statement(first, after));
    first = after;
  }
  return exits;
}

Guards::Exits Guards::exits_of_statement(int first, int end) {
  const auto jumps = [&](int line) {
    return kind_at(line) >= LineKind::kAssert && kind_at(line) <= LineKind::kContinue;
  };
  if (lines_[first].opens_scope() || llvm::none_of(llvm::seq(first, end), jumps)) return {};
  switch (kind_at(first)) {
    case LineKind::kReturn:
      return {kReturns, kReturns};
    case LineKind::kRaise:
      return {kRaises, kRaises};
    case LineKind::kBreak:
      return {kBreaks, kBreaks};
    case LineKind::kContinue:
      return {kContinues, kContinues};
    case LineKind::kAssert: {
      // One that we cannot evaluate is meant to hold.
      const Node& statement = module_->subject(first);
      const bool fails = statement.is(NodeKind::kAssert) && ask(statement[0]) == Answer::kNo;
      return fails ? Exits{kRaises, kRaises} : Exits{};
    }
    case LineKind::kIf:
      return exits_of_branches(first, end);
    case LineKind::kMatch:
      return exits_of_branches(first + 1, lines_[first].after);
    case LineKind::kFor:
    case LineKind::kWhile:
      return exits_of_loop(first, end);
    case LineKind::kTry:
      return exits_of_try(first, end);
    case LineKind::kWith: {
      // Its manager may swallow an exception.
      const Exits exits = exits_of_block(first);
      return (exits.maybe & kRaises) != 0
                 ? Exits{exits.sure | kFallsThrough, exits.maybe | kFallsThrough}
                 : exits;
    }
    default:
      return {};
  }
}

Guards::Exits Guards::exits_of_branches(int first, int end) {
  std::vector<std::pair<Answer, Exits>> branches;
  for (int line = first; line < end; line = lines_[line].after) {
    const Answer answer = ask_clause(line);
    if (answer != Answer::kNo) branches.emplace_back(answer, exits_of_block(line));
    if (answer == Answer::kYes) break;
  }
  Exits rest;
  for (const auto& [answer, taken] : llvm::reverse(branches)) {
    if (answer == Answer::kYes) {
      rest = taken;
    } else {
      rest.maybe |= taken.maybe;
      rest.sure = answer == Answer::kEither ? rest.sure | taken.sure : rest.sure & taken.sure;
    }
  }
  return rest;
}

// Of all turns of a loop over known values, one after the other.
std::optional<Guards::Exits> Guards::exits_of_known_turns(int header) {
  const Node& loop = module_->subject(header);
  if (!loop.is(NodeKind::kFor) || evaluator_.evaluate(loop.last(), frame_).is(Type::kSet))
    return std::nullopt;
  const Value values = evaluator_.loop_values(loop, frame_);
  if (values.is(Type::kUnknown)) return std::nullopt;
  World& world = evaluator_.world();
  Exits exits;
  for (size_t turn = 0;
       turn < values.items().size() && (exits.maybe & kFallsThrough) != 0 && !world.is_exhausted;
       ++turn) {
    world.choices.pin({&loop, id_of(frame_)}, turn);
    exits = exits.then(exits_of_block(header).turning(kContinues));
    world.choices.unpin();
    world.take_step();
  }
  return exits;
}

Guards::Exits Guards::exits_of_turns(int header) {
  if (const std::optional<Exits> known = exits_of_known_turns(header)) return *known;
  const Exits body = exits_of_block(header).turning(kContinues);
  // It may not run at all, unless what it runs over is selective.
  const Node& subject = module_->subject(header);
  const bool is_decisive = (body.sure & kFallsThrough) == 0 &&
                           (body.sure != body.maybe || dependence_.is_selective(subject, frame_));
  if (is_decisive && body.sure == body.maybe) last_doubtful_ = &subject;
  return {is_decisive ? 0 : body.sure | kFallsThrough, body.maybe | kFallsThrough};
}

Guards::Exits Guards::exits_of_loop(int first, int end) {
  const Exits turns = exits_of_turns(first);
  if (lines_[first].after == end && (turns.maybe & (kReturns | kRaises)) == 0) return {};
  const Exits otherwise = lines_[first].after < end ? exits_of_block(lines_[first].after) : Exits{};
  // A `break` in the loop ends it, while one in its `else` ends the loop around it.
  Exits exits = Exits{turns.sure & ~kBreaks, turns.maybe & ~kBreaks}.then(otherwise);
  if ((turns.sure & kBreaks) != 0) exits.sure |= kFallsThrough;
  if ((turns.maybe & kBreaks) != 0) exits.maybe |= kFallsThrough;
  return exits;
}

Guards::Exits Guards::exits_of_try(int first, int end) {
  Exits exits = exits_of_block(first);
  Exits handlers{0, 0};
  for (int line = lines_[first].after; line < end; line = lines_[line].after) {
    const Exits clause = exits_of_block(line);
    if (lines_[line].kind == LineKind::kExcept) {
      handlers = {handlers.sure | clause.sure, handlers.maybe | clause.maybe};
    } else if (lines_[line].kind == LineKind::kElse) {
      exits = exits.then(clause);
    } else {
      return clause.then({exits.sure | handlers.sure, exits.maybe | handlers.maybe});
    }
  }
  return {exits.sure | handlers.sure, exits.maybe | handlers.maybe};
}

}  // namespace assertcat::python

#include "languages/python/sites/guards.h"

#include <algorithm>

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool is_chosen_test(const Choices::Answer& answer) {
  return answer.question.type == Question::Type::kTest;
}

// True if `later` is asked only because of `earlier`'s answer, as an `elif` is.
bool is_nested_in(const Node& later, const Node& earlier) {
  const Module& module = *earlier.module;
  const Node* whole = &earlier;
  while (whole->parent->is(kUnary)) whole = whole->parent;
  if (later.module != &module) return false;
  if (whole->parent->is(kConditional))
    return whole->parent->begin <= later.begin && later.end <= whole->parent->end;
  const int first = first_clause(module, earlier.line);
  const int statement = module.lines()[first].kind == LineKind::kCase ? first - 1 : first;
  return earlier.line < later.line && later.line < end_of_statement(module, statement);
}

// False where it may be left unfinished, as by `any` or `next`.
bool is_run_to_its_end(const Node& generator) {
  const Node& user = *generator.parent;
  return user.is(kStarred) ||
         (user.is(kCall) && is_among("dict join list max min set sorted sum tuple", user[0].text));
}

bool is_base_case(const Node& test) {
  const Module& module = *test.module;
  const int function = scope_of(test).function().line;
  return llvm::count_if(llvm::seq(function, module.lines()[function].after), [&](int line) {
           return module.lines()[line].kind == LineKind::kIf ||
                  module.lines()[line].kind == LineKind::kElif;
         }) <= 1;
}

}  // namespace

std::optional<size_t> Guards::chosen_turn(const Node& loop) {
  return state_.choices.answer_to({Question::Type::kTurn, &loop, frame_at(loop, place_.frame)});
}

// Takes the place of the statement at `line`, which is or encloses the call's.
void Guards::move_to(int line, const Node& call, const FramePtr& frame) {
  Module& module = *call.module;
  place_ = {&module, frame};
  const bool is_in_loop =
      std::ranges::any_of(state_.choices.given(), [&](const Choices::Answer& answer) {
        const Node& loop = *answer.question.node;
        return answer.question.type == Question::Type::kTurn && loop.module == &module &&
               id_of(answer.question.frame) == id_of(frame) && module.encloses(loop.line, line) &&
               (loop.line != line || loop.is(kForClause));
      });
  in_loop_ = is_in_loop ? InLoop::kYes : caller_in_loop_;
  if (!frame && !is_in_loop) place_.standard = Standard::kWrittenOut;
  for (int outer = module.lines()[line].parent;
       outer != kNoLine && !module.lines()[outer].opens_scope();
       outer = module.lines()[outer].parent)
    place_.is_caught = place_.is_caught || catches(module, outer);
}

void Guards::weigh(const Node& call, const FramePtr& frame) {
  const llvm::SaveAndRestore no_tests(state_.choices.allow, Choices::Allow::kTurnsAndPicks);
  move_to(call.line, call, frame);
  const InLoop at_call = in_loop_;
  weigh_expression(call);
  const std::span<const Line> lines = call.module->lines();
  const int top = frame ? frame->node->line : scope_of(call).function().line;
  for (int line = call.line; line != top && !is_ruled_out_; line = lines[line].parent) {
    move_to(line, call, frame);
    weigh_clause(line, line != call.line);
    if (lines[line].kind != LineKind::kCase)
      require(exits_of_block(lines[line].parent, first_clause(*call.module, line)), kFallsThrough);
  }
  caller_in_loop_ = at_call;
}

void Guards::weigh_chosen_tests() {
  std::vector<std::pair<const Node*, Origins>> earlier;
  for (const Choices::Answer& answer : state_.choices.given()) {
    if (!is_chosen_test(answer)) continue;
    const Node& test = *answer.question.node;
    is_conditional_ = true;
    move_to(test.line, test, answer.question.frame);
    if (!answer.question.frame)
      in_loop_ = place_.standard == Standard::kProof ? InLoop::kYes : InLoop::kNo;
    Origins found = origins(test);
    const auto is_tied = [&](const auto& other) {
      return !is_nested_in(test, *other.first) &&
             ((found.is_state && other.second.is_state) ||
              std::ranges::find_first_of(found.sources, other.second.sources) !=
                  found.sources.end());
    };
    const bool varies =
        place_.standard == Standard::kWrittenOut
            ? !found.is_selected && !found.is_fixed && (found.is_environment || found.is_state)
            : found.may_go_either_way();
    if (!varies || std::ranges::any_of(earlier, is_tied)) unproved_ = &test;
    if (found.parameter != nullptr) state_.assumed = found.parameter;
    earlier.emplace_back(&test, std::move(found));
  }
}

void Guards::weigh_expression(const Node& call) {
  for (const Node* child = &call; child->parent != nullptr && !child->parent->is(kLambda);
       child = child->parent) {
    const Node& parent = *child->parent;
    if (parent.is(kConditional) && child != &parent[1])
      require(ask(parent[1]), child == &parent[0]);
    if (child->is_child(kAssert, 1)) require(ask(parent[0]), false);
    if (parent.is(kComprehension) && parent.text == "(" && !is_run_to_its_end(parent) &&
        place_.standard == Standard::kProof)
      unproved_ = parent.parent;
    for (const Node* sibling : parent.children) {
      if (sibling == child && !child->is_child(kComprehension, 0)) break;
      if (parent.is(kBoolean)) require(ask(*sibling), parent.text == "and");
      if (parent.is(kComprehension) && sibling->is(kIfClause)) require(ask((*sibling)[0]), true);
      if (sibling->is(kForClause)) weigh_loop(*sibling);
    }
  }
}

// Of the clauses before the line's, and of its own if the call is in its block.
void Guards::weigh_clause(int line, bool is_inside) {
  Module& module = *place_.module;
  const std::span<const Line> lines = module.lines();
  const LineKind kind = lines[line].kind;
  for (int clause = first_clause(module, line);
       clause < line && kind != LineKind::kFinally && kind != LineKind::kExcept;
       clause = lines[clause].after) {
    if (lines[clause].is_loop()) {
      require(exits_of_turns(clause), kFallsThrough);
    } else if (lines[clause].kind == LineKind::kTry) {
      const llvm::SaveAndRestore caught(place_.is_caught, true);
      require(exits_of_block(clause), kFallsThrough);
    } else if (lines[clause].kind != LineKind::kExcept) {
      require(ask_clause(clause), false);
    }
  }
  if (!is_inside) return;
  if (kind == LineKind::kFor && module.subject(line).is(kFor)) {
    weigh_loop(module.subject(line));
  } else if (kind == LineKind::kExcept) {
    // We cannot tell for which values the body raises.
    last_unproved_ = &module.statement(first_clause(module, line) + 1);
    require(place_.standard == Standard::kWrittenOut || !must_hit_ ? Answer::kEither
                                                                   : Answer::kUnproved,
            true);
  } else if (kind == LineKind::kIf || kind == LineKind::kElif || kind == LineKind::kCase ||
             kind == LineKind::kWhile) {
    require(ask_clause(line), true);
  }
}

// It must have a turn, and the turns before a chosen one must go on.
void Guards::weigh_loop(const Node& loop) {
  const Value items = items_of_loop(state_, loop, place_.frame);
  const std::optional<size_t> chosen = chosen_turn(loop);
  if (items.is<Unknown>()) return require(judge(loop.last()), true);
  is_ruled_out_ = is_ruled_out_ || items.items().empty();
  if (!chosen || !loop.is(kFor)) return;

  size_t key = llvm::hash_combine(&loop, id_of(place_.frame));
  for (const Choices::Answer& other : state_.choices.given()) {
    if (other.question.node->module != loop.module ||
        !loop.module->encloses(loop.line, other.question.node->line))
      key = llvm::hash_combine(key, other.question.node, other.index);
  }
  // In a set, any other item may come first.
  const bool is_unordered = evaluate(state_, loop.last(), place_.frame).is(Collection::kSet);
  const llvm::SaveAndRestore in_loop(in_loop_, InLoop::kYes);
  const llvm::SaveAndRestore standard(place_.standard, Standard::kProof);
  for (size_t& turn = finished_turns_[key]; turn < (is_unordered ? items.items().size() : *chosen);
       ++turn) {
    Exits exits = exits_of_turn(loop, items, turn);
    if (is_unordered) exits.maybe |= kFallsThrough;
    if (is_unordered || last_unproved_ == nullptr) last_unproved_ = &loop.last();
    require(exits, kFallsThrough);
    if ((exits.sure & kFallsThrough) == 0) break;
  }
}

Origins Guards::origins(const Node& expression) {
  return origins_of(state_, message_reads_, expression, place_.frame, in_loop_);
}

// For what could not be evaluated.
Guards::Answer Guards::judge(const Node& expression) {
  const Origins found = origins(expression);
  const auto is_tied = [&](const Choices::Answer& answer) {
    const Node& test = *answer.question.node;
    return is_chosen_test(answer) && scope_of(test).function() == scope_of(expression).function() &&
           ask_the_same(state_.resolver.names, test, expression);
  };
  const bool is_left_by_a_turn = found.is_state && in_loop_ == InLoop::kYes;
  const bool is_free = place_.standard == Standard::kInCallee
                           ? found.is_environment && !is_left_by_a_turn
                       : found.is_selected                                      ? false
                       : place_.standard == Standard::kWrittenOut || !must_hit_ ? !is_left_by_a_turn
                       : found.is_recursive ? !found.is_state && is_base_case(expression)
                                            : found.may_go_either_way();
  if (!is_free || std::ranges::any_of(state_.choices.given(), is_tied)) {
    last_unproved_ = &expression;
    return Answer::kUnproved;
  }
  if (found.parameter != nullptr && place_.standard == Standard::kProof)
    state_.assumed = found.parameter;
  return Answer::kEither;
}

Guards::Answer Guards::ask(const Node& test) {
  if (const std::optional<bool> truth = decide(state_, test, place_.frame))
    return *truth ? Answer::kYes : Answer::kNo;
  if (test.is(kUnary) && test.text == "not") return ask(test[0]);
  if (!test.is(kBoolean)) return judge(test);
  // In `op == "put" and reply.ok`, what is decided selects nothing further.
  const auto is_unproved = [&](const Node* operand) { return ask(*operand) == Answer::kUnproved; };
  return std::ranges::any_of(test.children, is_unproved) ? Answer::kUnproved : Answer::kEither;
}

Guards::Answer Guards::ask_clause(int line) {
  return place_.module->lines()[line].kind == LineKind::kElse ? Answer::kYes
                                                              : ask(place_.module->subject(line));
}

void Guards::require(Answer answer, bool wanted) {
  if (answer == (wanted ? Answer::kNo : Answer::kYes)) is_ruled_out_ = true;
  if (answer == Answer::kUnproved) unproved_ = last_unproved_;
  if (answer == Answer::kEither) is_conditional_ = true;
}

void Guards::require(Exits exits, unsigned wanted) {
  if ((exits.maybe & wanted) == 0) is_ruled_out_ = true;
  if ((exits.sure & wanted) == 0) unproved_ = last_unproved_;
  if ((exits.maybe & ~wanted) != 0) is_conditional_ = true;
}

}  // namespace assertcat::python

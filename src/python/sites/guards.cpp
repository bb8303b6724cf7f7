#include "python/sites/guards.h"

#include <algorithm>

#include <llvm/ADT/Sequence.h>

#include "python/values/operators.h"

namespace assertcat::python {

using enum NodeKind;

void Guards::weigh_choices() {
  const World world = evaluator_.world();
  for (const World::Test& test : world.tests) {
    is_conditional_ = true;
    if (!test.is_independent || dependence_.is_selective(*test.node, test.frame))
      doubt_ = test.node;
  }
  for (const auto& [binding, frame] : world.rival_bindings) {
    is_conditional_ = true;
    if (dependence_.is_under_selective_test(*binding->module, binding->line, frame))
      doubt_ = binding;
  }
}

void Guards::weigh(const FramePtr& frame) {
  frame_ = frame;
  module_ = frame->anchor->module;
  lines_ = module_->lines();
  weigh_expression(*frame->anchor);
  const int top =
      frame->function != nullptr ? frame->function->line : scope_of(*frame->anchor).function().line;
  for (int line = frame->anchor->line; line != top && !is_ruled_out_;) {
    const int parent = lines_[line].parent;
    const std::vector<int> clauses = earlier_clauses(*module_, line);
    if (line != frame->anchor->line || lines_[line].continues_statement()) {
      for (const int clause : clauses) {
        if (lines_[clause].is_loop()) {
          require(exits_of_turns(clause), kFallsThrough);
        } else if (lines_[clause].kind == LineKind::kTry && lines_[line].kind == LineKind::kElse) {
          require(exits_of_block(clause), kFallsThrough);
        } else if (lines_[clause].kind != LineKind::kTry &&
                   lines_[clause].kind != LineKind::kExcept &&
                   lines_[line].kind != LineKind::kFinally) {
          require(ask_clause(clause), false);
        }
      }
    }
    if (line != frame->anchor->line) weigh_header(line);
    require(exits_of_lines(parent + 1, clauses.empty() ? line : clauses.front()), kFallsThrough);
    line = parent;
  }
}

void Guards::weigh_expression(const Node& anchor) {
  for (const Node* child = &anchor; child->parent != nullptr; child = child->parent) {
    const Node& parent = *child->parent;
    if (parent.is(kConditional) && child != &parent[1])
      require(ask(parent[1]), child == &parent[0]);
    if (child->is_child(kAssert, 1)) require(ask(parent[0]), false);
    for (const Node* sibling : parent.children) {
      if (sibling == child && !child->is_child(kComprehension, 0)) break;
      if (parent.is(kBoolean)) require(ask(*sibling), parent.text == "and");
      if (parent.is(kComprehension) && sibling->is(kIfClause)) require(ask((*sibling)[0]), true);
    }
  }
}

void Guards::weigh_header(int line) {
  switch (lines_[line].kind) {
    case LineKind::kIf:
    case LineKind::kElif:
    case LineKind::kCase:
      require(ask_clause(line), true);
      break;
    case LineKind::kWhile:
      // Its test changes as it runs, so only one that fails from the start says anything.
      require(ask(module_->subject(line)) == Answer::kNo ? Answer::kNo : Answer::kEither, true);
      break;
    case LineKind::kFor:
      weigh_earlier_turns(line);
      break;
    case LineKind::kExcept:
      is_conditional_ = true;
      break;
    default:
      break;
  }
}

void Guards::weigh_earlier_turns(int line) {
  const Node& loop = module_->subject(line);
  if (!loop.is(kFor)) return;
  const Question question{&loop, id_of(frame_)};
  if (!llvm::is_contained(evaluator_.world().loops, question)) {
    if (!dependence_.is_selective(loop.last(), frame_)) return;
    const Value values = evaluator_.loop_values(loop, frame_);
    is_ruled_out_ = is_ruled_out_ || (values.is(Type::kTuple) && values.items().empty());
    return;
  }
  const auto ends_loop = [&](int each) {
    return kind_at(each) >= LineKind::kAssert && kind_at(each) <= LineKind::kBreak;
  };
  if (llvm::none_of(llvm::seq(line, lines_[line].after), ends_loop)) return;

  // In a set, any other item may come first.
  const bool is_unordered = evaluator_.evaluate(loop.last(), frame_).is(Type::kSet);
  Choices& choices = evaluator_.world().choices;
  const size_t turns = is_unordered ? evaluator_.loop_values(loop, frame_).items().size()
                                    : choices.answer_to(question).value_or(0);
  for (size_t turn = 0; turn < turns && !is_ruled_out_; ++turn) {
    choices.pin(question, turn);
    Exits exits = exits_of_block(line);
    choices.unpin();
    if (is_unordered) exits.maybe |= kContinues;
    if (is_unordered || last_doubtful_ == nullptr) last_doubtful_ = &loop.last();
    require(exits, kFallsThrough | kContinues);
  }
}

// A call is seldom known, and costly to look into.
bool Guards::is_worth_evaluating(const Node& test) {
  return !test.any([](const Node& node) {
    return node.is(kCall);
  }) || test.any([&](const Node& node) {
    const Variable* variable = node.is(kName) ? evaluator_.variable_of(node) : nullptr;
    return variable != nullptr && std::ranges::any_of(variable->bindings, [](const Node* binding) {
             return binding->is(kParameter) || binder_of(*binding)->is(kFor);
           });
  });
}

Guards::Answer Guards::ask(const Node& test) {
  const bool is_selective = dependence_.is_selective(test, frame_);
  if (is_selective || is_worth_evaluating(test)) {
    if (const std::optional<bool> truth = evaluator_.truth(test, frame_)) {
      return *truth ? Answer::kYes : Answer::kNo;
    }
  }
  if (!is_selective) return Answer::kEither;
  if (test.is(kUnary) && test.text == "not") return ask(test[0]);
  // In `op == "put" and reply.ok`, what is left undecided selects nothing.
  const auto is_doubtful = [&](const Node* operand) { return ask(*operand) == Answer::kDoubtful; };
  if (test.is(kBoolean) && std::ranges::none_of(test.children, is_doubtful)) return Answer::kEither;
  last_doubtful_ = &test;
  return Answer::kDoubtful;
}

Guards::Answer Guards::ask_clause(int line) {
  const Node& test = module_->subject(line);
  if (lines_[line].kind == LineKind::kElse) return Answer::kYes;
  if (!test.is(kCase)) return ask(test);

  const Node& subject = module_->subject(lines_[line].parent);
  const Node* guard = test.find_child(kIfClause);
  const bool is_selective = dependence_.is_selective(subject, frame_);
  const bool is_one_pattern = test.children.size() == (guard != nullptr ? 2 : 1);
  const std::optional<bool> fits =
      is_one_pattern ? matches(test[0], evaluator_.evaluate(subject, frame_)) : std::nullopt;
  if (fits == false) return Answer::kNo;
  const Answer guarded = guard != nullptr ? ask((*guard)[0]) : Answer::kYes;
  if (fits || guarded == Answer::kNo || guarded == Answer::kDoubtful) return guarded;
  if (!is_selective) return Answer::kEither;
  last_doubtful_ = &subject;
  return Answer::kDoubtful;
}

std::optional<bool> Guards::matches(const Node& pattern, const Value& subject) {
  if (pattern.is(kCapture)) return true;
  if (pattern.is(kEither)) {
    std::optional<bool> result = false;
    for (const Node* alternative : pattern.children) {
      const std::optional<bool> each = matches(*alternative, subject);
      if (each == true) return true;
      if (!each) result.reset();
    }
    return result;
  }
  const bool by_identity = pattern.is(kTrue) || pattern.is(kFalse) || pattern.is(kNone);
  if (!by_identity && !pattern.is(kString) && !pattern.is(kNumber) && !pattern.is(kAttribute)) {
    return std::nullopt;
  }
  return truth_of(
      compare(by_identity ? "is" : "==", subject, evaluator_.evaluate(pattern, frame_)));
}

void Guards::require(Answer answer, bool wanted) {
  if (answer == (wanted ? Answer::kNo : Answer::kYes)) is_ruled_out_ = true;
  if (answer == Answer::kDoubtful) doubt_ = last_doubtful_;
  if (answer == Answer::kEither) is_conditional_ = true;
}

void Guards::require(Exits exits, unsigned wanted) {
  if ((exits.maybe & wanted) == 0) is_ruled_out_ = true;
  if ((exits.sure & wanted) == 0)
    doubt_ = last_doubtful_ != nullptr ? last_doubtful_ : frame_->anchor;
  if ((exits.maybe & ~wanted) != 0) is_conditional_ = true;
}

}  // namespace assertcat::python

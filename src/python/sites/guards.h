// Whether control can come to a call, given the values that its message was made from.
#pragma once

#include <cstdint>
#include <optional>

#include "python/sites/dependence.h"

namespace assertcat::python {

class Guards {
 public:
  // Make it once the message is evaluated.
  Guards(Evaluator& evaluator, bool must_hit)
      : evaluator_(evaluator), dependence_(evaluator, must_hit) {}

  // Weighs all that stands between the start of the frame and its anchor.
  void weigh(const FramePtr& frame);
  // Weighs the conditional expressions and rival bindings that the message and callee came through.
  void weigh_choices();

  [[nodiscard]] bool is_ruled_out() const { return is_ruled_out_; }
  // A test that selects among the messages and that we could not evaluate.
  [[nodiscard]] const Node* doubt() const { return doubt_; }
  // True if something at run time decides whether the call is made.
  [[nodiscard]] bool is_conditional() const { return is_conditional_; }

 private:
  enum class Answer { kYes, kNo, kEither, kDoubtful };

  // The ways in which control may leave some statements, as bits.
  enum Exit : uint8_t {
    kFallsThrough = 1,
    kContinues = 2,
    kBreaks = 4,
    kReturns = 8,
    kRaises = 16
  };
  struct Exits {
    unsigned sure = kFallsThrough;   // whichever way the doubtful tests go
    unsigned maybe = kFallsThrough;  // if they go the right way

    [[nodiscard]] Exits then(Exits next) const;
    [[nodiscard]] Exits turning(Exit exit) const;  // into falling through
  };

  bool is_worth_evaluating(const Node& test);
  [[nodiscard]] LineKind kind_at(int line) const;
  Answer ask(const Node& test);
  Answer ask_clause(int line);
  std::optional<bool> matches(const Node& pattern, const Value& subject);
  void require(Answer answer, bool wanted);
  void require(Exits exits, unsigned wanted);

  void weigh_expression(const Node& anchor);
  void weigh_header(int line);
  void weigh_earlier_turns(int line);
  Exits exits_of_lines(int first, int end);
  Exits exits_of_statement(int first, int end);
  Exits exits_of_branches(int first, int end);
  Exits exits_of_loop(int first, int end);
  std::optional<Exits> exits_of_known_turns(int header);
  Exits exits_of_turns(int header);
  Exits exits_of_try(int first, int end);
  Exits exits_of_block(int header) { return exits_of_lines(header + 1, lines_[header].after); }

  Evaluator& evaluator_;
  Dependence dependence_;
  FramePtr frame_;
  Module* module_ = nullptr;
  std::span<const Line> lines_;
  const Node* last_doubtful_ = nullptr;
  const Node* doubt_ = nullptr;
  bool is_ruled_out_ = false;
  bool is_conditional_ = false;
};

}  // namespace assertcat::python

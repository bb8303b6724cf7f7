// Whether control can come to a call, given the values that its message was made from.
#pragma once

#include "languages/python/sites/exits.h"
#include "languages/python/sites/origins.h"
#include "languages/python/sites/raises.h"

namespace assertcat::python {

// For each loop under each combination of the other choices, the turns that are known to go on.
using FinishedTurns = std::map<size_t, size_t>;

class Guards {
 public:
  // Make it once the message is evaluated. Only a property that must be hit fails for being listed
  // in vain.
  Guards(Evaluation& state, Raises& raises, FinishedTurns& turns, bool must_hit)
      : state_(state),
        raises_(raises),
        finished_turns_(turns),
        must_hit_(must_hit),
        message_reads_(state.frames_read.size()) {}

  // Weighs all that stands between the start of the frame and the call. Begin with the outermost.
  void weigh(const Node& call, const FramePtr& frame);
  // Then, weighs the tests whose answers were chosen.
  void weigh_chosen_tests();

  [[nodiscard]] bool is_ruled_out() const { return is_ruled_out_; }
  // What may rule the message out for good, and we could not evaluate.
  [[nodiscard]] const Node* unproved() const { return unproved_; }
  // True if something at run time decides whether the call is made.
  [[nodiscard]] bool is_conditional() const { return is_conditional_; }

 private:
  enum class Answer { kYes, kNo, kEither, kUnproved };
  // What an undecided test must show to count as going either way.
  enum class Standard {
    kWrittenOut,  // that the message does not flow into it, as for a test around a literal
    kProof,       // that only the environment does
    kInCallee,    // that the environment has a say in it
  };
  // Where the weighing stands.
  struct Place {
    Module* module = nullptr;
    FramePtr frame;
    Standard standard = Standard::kProof;
    bool is_caught = false;  // a `try` around it lets the program go on after an exception
    int callees = 0;         // how many calls deep
  };

  // guards.cpp
  std::optional<size_t> chosen_turn(const Node& loop);
  void move_to(int line, const Node& call, const FramePtr& frame);
  Origins origins(const Node& expression);
  Answer judge(const Node& expression);
  Answer ask(const Node& test);
  Answer ask_clause(int line);
  void require(Answer answer, bool wanted);
  void require(Exits exits, unsigned wanted);
  void weigh_expression(const Node& call);
  void weigh_clause(int line, bool is_inside);
  void weigh_loop(const Node& loop);

  // exits.cpp
  Exits exits_of_block(int header, int end = kNoLine);
  Exits exits_of_statement(int first, int end);
  Exits exits_of_expression(const Node& node);
  Exits exits_of_callee(const Node& call);
  Exits exits_of_branches(int first, int end);
  Exits exits_of_turn(const Node& loop, const Value& items, size_t index);
  Exits exits_of_turns(int header);
  Exits exits_of_try(int first, int end);

  Evaluation& state_;
  Raises& raises_;
  FinishedTurns& finished_turns_;
  bool must_hit_;
  size_t message_reads_;
  Place place_;
  InLoop in_loop_ = InLoop::kNo;
  InLoop caller_in_loop_ = InLoop::kNo;
  const Node* last_unproved_ = nullptr;
  const Node* unproved_ = nullptr;
  bool is_ruled_out_ = false;
  bool is_conditional_ = false;
};

}  // namespace assertcat::python

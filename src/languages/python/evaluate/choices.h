// An expression may have several values: one for each turn of a loop, each item that may be picked
// at random, each way that a test may go. We evaluate it once for each combination of such choices,
// and within one evaluation the same question always gets the same answer. So `f"{op} {op}"` gives
// no mixed pairs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "languages/python/evaluate/frame.h"

namespace assertcat::python {

struct Question {
  enum class Type { kTurn, kPick, kTest };

  Type type;
  const Node* node;  // the loop, the call or the test
  FramePtr frame;
  // A test whose names cannot change is the same question wherever it stands. This is then its
  // first variable.
  const void* stable = nullptr;

  bool operator==(const Question& other) const;
};

class Choices {
 public:
  struct Answer {
    Question question;
    size_t index;
    size_t count;
  };

  // Which new questions may be answered.
  enum class Allow { kNone, kTurnsAndPicks, kAll };
  Allow allow = Allow::kAll;

  // An index below `count`; none if the question is new and not allowed.
  std::optional<size_t> choose(const Question& question, size_t count);
  std::optional<size_t> answer_to(const Question& question);
  [[nodiscard]] std::span<const Answer> given() const { return {answers_.data(), given_}; }
  // Goes up whenever a result comes to rest on a choice, or on the lack of one.
  [[nodiscard]] size_t times_consulted() const { return times_consulted_; }
  void count_as_consulted(size_t times) { times_consulted_ += times; }

  // Moves on to the next combination. False after the last.
  bool next();

 private:
  std::vector<Answer> answers_;
  size_t given_ = 0;  // the answers after these are left from the last combination, to be replayed
  size_t times_consulted_ = 0;
};

}  // namespace assertcat::python

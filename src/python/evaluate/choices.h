// An expression may have several values: one for each turn of a loop, each arm of a conditional,
// each binding that may be in force. We evaluate it once for each combination of such choices, and
// within one evaluation the same question always gets the same answer. So `f"{op} {op}"` gives no
// mixed pairs.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace assertcat::python {

struct Question {
  const void* subject;
  size_t frame = 0;
  std::string_view text;

  bool operator==(const Question&) const = default;
};

class Choices {
 public:
  // An index below `count`.
  size_t choose(const Question& question, size_t count);
  [[nodiscard]] std::optional<size_t> answer_to(const Question& question) const;

  // Moves on to the next combination. False after the last.
  bool next();

  // Overrides an answer until unpin().
  void pin(const Question& question, size_t index) { pinned_.emplace_back(question, index); }
  void unpin() { pinned_.pop_back(); }
  [[nodiscard]] bool is_pinned(const Question& question) const;

 private:
  struct Answer {
    Question question;
    size_t index;
    size_t count;
  };

  std::vector<Answer> answers_;
  size_t given_ = 0;  // the answers after these are left from the last combination, to be replayed
  std::vector<std::pair<Question, size_t>> pinned_;
};

}  // namespace assertcat::python

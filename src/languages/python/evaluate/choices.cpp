#include "languages/python/evaluate/choices.h"

#include <algorithm>

#include "languages/python/syntax/module.h"

namespace assertcat::python {

bool Question::operator==(const Question& other) const {
  if (type != other.type || id_of(frame) != id_of(other.frame)) return false;
  return node == other.node ||
         (stable != nullptr && stable == other.stable &&
          node->module->text_of(*node) == other.node->module->text_of(*other.node));
}

std::optional<size_t> Choices::choose(const Question& question, size_t count) {
  if (const std::optional<size_t> index = answer_to(question)) return std::min(*index, count - 1);
  ++times_consulted_;
  if (allow < (question.type == Question::Type::kTest ? Allow::kAll : Allow::kTurnsAndPicks))
    return std::nullopt;
  if (given_ == answers_.size()) answers_.push_back({question, 0, count});
  Answer& answer = answers_[given_++];
  answer = {question, std::min(answer.index, count - 1), count};
  return answer.index;
}

std::optional<size_t> Choices::answer_to(const Question& question) {
  const auto found = std::ranges::find(given(), question, &Answer::question);
  if (found == given().end()) return std::nullopt;
  ++times_consulted_;
  return found->index;
}

bool Choices::next() {
  answers_.resize(std::exchange(given_, 0));
  while (!answers_.empty() && ++answers_.back().index == answers_.back().count) answers_.pop_back();
  return !answers_.empty();
}

}  // namespace assertcat::python

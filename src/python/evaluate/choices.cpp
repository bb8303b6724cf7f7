#include "python/evaluate/choices.h"

#include <algorithm>

namespace assertcat::python {

size_t Choices::choose(const Question& question, size_t count) {
  if (const std::optional<size_t> index = answer_to(question)) return std::min(*index, count - 1);
  if (given_ == answers_.size()) answers_.push_back({question, 0, count});
  Answer& answer = answers_[given_++];
  answer = {question, std::min(answer.index, count - 1), count};
  return answer.index;
}

std::optional<size_t> Choices::answer_to(const Question& question) const {
  for (size_t at = pinned_.size(); at-- > 0;) {
    if (pinned_[at].first == question) return pinned_[at].second;
  }
  for (size_t at = 0; at < given_; ++at) {
    if (answers_[at].question == question) return answers_[at].index;
  }
  return std::nullopt;
}

bool Choices::is_pinned(const Question& question) const {
  return std::ranges::any_of(pinned_, [&](const auto& pin) { return pin.first == question; });
}

bool Choices::next() {
  answers_.resize(std::exchange(given_, 0));
  while (!answers_.empty() && ++answers_.back().index == answers_.back().count) answers_.pop_back();
  return !answers_.empty();
}

}  // namespace assertcat::python

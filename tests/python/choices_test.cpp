#include "languages/python/evaluate/choices.h"

#include <gmock/gmock.h>

namespace assertcat::python {
namespace {

const Node kOuter;
const Node kInner;

TEST(Choices, GivesEachCombinationOnceAndOneAnswerToAQuestion) {
  Choices choices;
  std::vector<std::string> seen;
  do {
    const size_t outer = *choices.choose({Question::Type::kTurn, &kOuter}, 3);
    EXPECT_EQ(choices.choose({Question::Type::kTurn, &kOuter}, 3), outer);
    seen.push_back(std::to_string(outer));
    if (outer != 1)
      seen.back() += std::to_string(*choices.choose({Question::Type::kPick, &kInner}, 2));
  } while (choices.next());
  EXPECT_THAT(seen, testing::ElementsAre("00", "01", "1", "20", "21"));
}

TEST(Choices, RefusesOnlyNewQuestionsAndCountsThat) {
  Choices choices;
  (void)choices.choose({Question::Type::kTest, &kOuter}, 2);
  choices.allow = Choices::Allow::kTurnsAndPicks;
  EXPECT_EQ(choices.choose({Question::Type::kTest, &kOuter}, 2), 0);
  const size_t before = choices.times_consulted();
  EXPECT_EQ(choices.choose({Question::Type::kTest, &kInner}, 2), std::nullopt);
  EXPECT_GT(choices.times_consulted(), before);
}

}  // namespace
}  // namespace assertcat::python

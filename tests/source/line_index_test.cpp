#include "source/line_index.h"

#include <array>
#include <random>

#include <gtest/gtest.h>

#include "source/source_text.h"

namespace assertcat {
namespace {

TEST(SourceText, HasOneFormWhateverWasSaved) {
  EXPECT_EQ(normalize_source("\xEF\xBB\xBFone\r\ntwo\rthree\n").text, "one\ntwo\nthree\n");
  const SourceText wide = normalize_source({"a\0b\0\r\0\n\0", 8});
  EXPECT_TRUE(wide.was_utf16);
  EXPECT_EQ(wide.text, "ab\n");
}

TEST(LineIndex, GivesWhatCountingFromTheStartDoesInAnyOrder) {
  constexpr std::array kPieces = {"a", "é", "日", "\n"};
  std::mt19937 random(1);
  std::string text;
  std::vector<std::pair<size_t, Position>> places;
  for (Position at{1, 1}; places.size() < 300;) {
    places.emplace_back(text.size(), at);
    text += kPieces[random() % 20 == 0 ? 3 : random() % 3];
    at = text.back() == '\n' ? Position{at.line + 1, 1} : Position{at.line, at.column + 1};
  }
  LineIndex index(text);
  for (int turn = 0; turn < 2000; ++turn) {
    const auto [offset, position] = places[random() % places.size()];
    EXPECT_TRUE(turn % 2 == 0 ? index.position_at(offset) == position
                              : index.offset_of(position) == offset)
        << offset;
  }
}

}  // namespace
}  // namespace assertcat

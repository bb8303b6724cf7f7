#include "audit/quoted_source.h"

#include <random>

#include <gmock/gmock.h>

#include "support/text.h"

namespace assertcat::audit {
namespace {

TEST(QuotedSource, CountsLinesAndColumnsAsTheFrontEndsDo) {
  QuotedSource text("\xEF\xBB\xBFone\r\ntwo\r\"é\"; f(g(), \")\") # rest\n");
  EXPECT_EQ(text.excerpt_at({.line = 1})->marked, "one");
  const Excerpt call = *text.excerpt_at({.line = 3, .column = 6, .end = {3, 17}});
  EXPECT_EQ(call.before, "\"é\"; ");
  EXPECT_EQ(call.marked, "f(g(), \")\")");
  EXPECT_EQ(call.after, " # rest");
  EXPECT_FALSE(text.excerpt_at({.line = 9}));
}

TEST(QuotedSource, AnyPlaceInAnyTextGivesWholeCharacters) {
  constexpr std::array kPieces = {"(", ")", "\"", "\\", "\r", "\n", "é", "日", "#", " ", "a"};
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string bytes;
    for (size_t left = random() % 20; left > 0; --left) {
      const char* piece = kPieces[random() % kPieces.size()];
      for (size_t times = random() % 5 == 0 ? 90 : 1; times > 0; --times) bytes += piece;
    }
    QuotedSource text(bytes);
    const Location place{.line = static_cast<int>(random() % 4),
                         .column = static_cast<int>(random() % 150),
                         .end = {static_cast<int>(random() % 4), static_cast<int>(random() % 150)}};
    EXPECT_THAT(text.all(), testing::HasSubstr(text.lines_around(place))) << seed;
    if (const std::optional<Excerpt> excerpt = text.excerpt_at(place)) {
      EXPECT_TRUE(is_utf8(excerpt->before) && is_utf8(excerpt->marked) && is_utf8(excerpt->after))
          << seed;
    }
  }
}

TEST(IgnoreComments, NameRulesInBrackets) {
  EXPECT_THAT(ignored_ids_in("# assertcat: ignore[a, b] assertcat: c // assertcat:ignore[d]"),
              testing::ElementsAre("a", "b", "d"));
}

}  // namespace
}  // namespace assertcat::audit

#include "source/top_level.h"

#include <gmock/gmock.h>

namespace assertcat {
namespace {

using testing::ElementsAre;

LexicalRules rules(bool comments_nest = false) {
  return {comments_nest, escaped_literal_end, [](std::string_view item, std::string_view) {
            return item.ends_with(';') || item.ends_with('}');
          }};
}

std::vector<std::string_view> items_of(std::string_view text, bool comments_nest = false) {
  std::vector<std::string_view> items;
  for (const TopLevelItem& item : split_top_level(text, rules(comments_nest)).items) {
    items.push_back(text.substr(item.begin, item.end - item.begin));
  }
  return items;
}

TEST(TopLevel, LooksPastCommentsAndLiterals) {
  EXPECT_THAT(items_of("// {\na { \"}\\\"\"; /* } */ }\n b\n= '{'; c / d // e"),
              ElementsAre("a { \"}\\\"\"; /* } */ }", "b\n= '{';", "c / d"));
}

TEST(TopLevel, NestsCommentsOnlyWhereTheLanguageDoes) {
  EXPECT_THAT(items_of("/* /* */ a; /* */ */ b;", true), ElementsAre("b;"));
  EXPECT_THAT(items_of("/* /* */ a;"), ElementsAre("a;"));
}

TEST(TopLevel, NamesWhatIsNeverClosed) {
  for (const std::string_view text : {"a; (", "a; )", "a;( ]", "a; \"b", "a; /* b"}) {
    const TopLevel split = split_top_level(text, rules());
    EXPECT_EQ(split.error_offset, text.ends_with(']') ? 4 : 3) << text;
    EXPECT_EQ(split.items.size(), 1) << text;
  }
}

TEST(TopLevel, FindsOnlyWholeWords) {
  EXPECT_EQ(find_word("ab _a é a1 .a", "a"), 13);
  EXPECT_EQ(find_word("ab", "a"), std::string_view::npos);
}

}  // namespace
}  // namespace assertcat

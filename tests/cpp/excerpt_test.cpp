#include "languages/cpp/text/excerpt.h"

#include <gtest/gtest.h>

#include "languages/cpp/text/outline.h"

namespace assertcat::cpp {
namespace {

std::string cut(std::string_view text) {
  WatchedWords words;
  words.add("SITE", WatchedWords::Role::kMayAssert);
  words.add("OPEN", WatchedWords::Role::kShapesScopes);
  return excerpt_of(text, words, KeepQuiet::kNo).text;
}

TEST(Excerpt, KeepsTheLineAndColumnOfWhatStays) {
  EXPECT_EQ(cut("int a;\nvoid f() {\n  g(\"é\"); SITE;\n}\n"),
            "\nvoid f() {\n          SITE;\n}\n");
}

TEST(Excerpt, CutsTheCommentsBetweenStatements) {
  EXPECT_EQ(cut("// a\n#if A\n/* é */ SITE(/* b */);"), "\n#if A\n        SITE(/* b */);");
}

TEST(Excerpt, CutsNothingInParentheses) { EXPECT_EQ(cut("SITE([] { a; });"), "SITE([] { a; });"); }

TEST(Excerpt, KeepsTheHeadThatAnElseBelongsTo) {
  EXPECT_EQ(cut("if constexpr (a) {b;} else SITE;"), "if constexpr (a) {  } else SITE;");
}

TEST(Excerpt, KeepsAMacroThatOpensAScope) {
  EXPECT_EQ(cut("OPEN a; b; SITE;"), "OPEN a;    SITE;");
}

TEST(Excerpt, SeesNoWordInCommentsLiteralsOrDirectives) {
  EXPECT_EQ(cut("/*/ SITE */ \"SITE\" R\"x()\" SITE)x\" // \\\nSITE\n#define A \\\nSITE\n"), "");
}

TEST(Outline, TellsAGuardFromADefault) {
  EXPECT_TRUE(Outline("// c\n#if !defined(A)\n#define A\nint a;\n#endif\n").is_read_once());
  EXPECT_EQ(Outline("#ifndef A\n#define A 1\n#endif\n").guard, "");
  EXPECT_FALSE(Outline("#ifndef A\n#define A\nint a;\n#endif\nint b;").is_read_once());
  EXPECT_FALSE(Outline("#ifndef A\n#define A\nint a;\n#else\n#endif\n").is_read_once());
}

}  // namespace
}  // namespace assertcat::cpp

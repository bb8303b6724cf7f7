#include "source/yaml.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace assertcat::yaml {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Node document(std::string_view text) {
  const Stream stream = parse(text);
  EXPECT_FALSE(stream.fault) << stream.fault.value_or(Fault()).cause;
  return stream.documents.empty() ? Node() : stream.documents.front();
}

Fault fault(std::string_view text) { return parse(text).fault.value_or(Fault{.cause = "none"}); }

TEST(Yaml, TypesOnlyPlainScalars) {
  EXPECT_EQ(
      to_json(document("[1, '1', 010, 1.5, true, yes, ~, '', !!str 2, 1.2.3, 80:80, a b]")),
      json::parse(R"([1, "1", 8, 1.5, true, "yes", null, "", "2", "1.2.3", "80:80", "a b"])"));
}

TEST(Yaml, OwnKeysAndEarlierMergesWin) {
  const Node root =
      document("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  <<: [*a, *b]\n  x: 3\n");
  EXPECT_EQ(to_json(root)["c"], json::parse(R"({"x": 3, "y": 1, "z": 2})"));
}

TEST(Yaml, ACopyKeepsThePositionOfItsAnchor) {
  const Node root = document("a: &a\n  é: text\nb:\n  <<: *a\n");
  const Node& copy = root.children.at(1).children.at(0);
  EXPECT_EQ(copy.key_position, (Position{2, 3}));
  EXPECT_EQ(copy.position, (Position{2, 6}));
}

TEST(Yaml, ReadsFilesAsPeopleSaveThem) {
  const json expected = json::parse(R"({"a": "x\ny\n"})");
  EXPECT_EQ(to_json(document("\xEF\xBB\xBF"
                             "a: |\r\n  x\r\n  y\r\n")),
            expected);
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string_view("a: |\n  x\n  y\n")) utf16 += {c, '\0'};
  EXPECT_EQ(to_json(document(utf16)), expected);
}

TEST(Yaml, NamesTheLineOfAFault) {
  EXPECT_EQ(fault("a: 1\nb: 2\n  c: 3\nd: 4\n").position.line, 3);
  EXPECT_EQ(fault("a: 1\nb: \"open\nc: 3\n").position.line, 2);
  EXPECT_EQ(fault("a: 1\nb: *none\n").position.line, 2);
  EXPECT_EQ(fault("a: 1\nb: 2\na: 3\n").position.line, 3);
  EXPECT_EQ(fault("a: 1\nb: \xFF\n").position.line, 2);
  EXPECT_EQ(fault("a: &a [*a]\n").position.line, 1);
}

TEST(Yaml, RefusesWhatIsPastALimit) {
  std::string bomb = "a: &a [x, x]\n";
  for (char name = 'b'; name <= 'z'; ++name) {
    const std::string last = {'*', static_cast<char>(name - 1), ','};
    bomb += {name, ':', ' ', '&', name, ' ', '['};
    bomb.append(last).append(last).append(last).append("]\n");
  }
  EXPECT_THAT(fault(bomb).cause, HasSubstr("200,000 values"));
  EXPECT_THAT(fault(std::string(101, '[') + std::string(101, ']')).cause,
              HasSubstr("limit of 100"));
  EXPECT_NE(fault(std::string(500'000, '[')).cause, "none");
  EXPECT_TRUE(fault(std::string(kMaxBytes + 1, 'a')).is_limit);
}

}  // namespace
}  // namespace assertcat::yaml

#include "report/log/json_cursor.h"

#include <random>

#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>

#include "report/log/record.h"

namespace assertcat::report {
namespace {

llvm::json::Value random_value(std::mt19937& random, int depth) {
  const auto text = [&] {
    constexpr std::array kPieces = {"a", "\"", "\\", "{",  "}", "]",
                                    ",", ":",  " ",  "\n", "é", "\x01"};
    std::string result;
    for (size_t i = random() % 5; i > 0; --i) result += kPieces[random() % kPieces.size()];
    return result;
  };
  switch (random() % (depth > 0 ? 7 : 5)) {
    case 0:
      return nullptr;
    case 1:
      return random() % 2 == 0;
    case 2:
      return static_cast<int>(random() % 3) - 1;
    case 3:
      return (static_cast<double>(random() % 3) - 1) * 1e-30;
    case 4:
      return text();
    case 5: {
      llvm::json::Array array;
      for (size_t i = random() % 4; i > 0; --i) array.push_back(random_value(random, depth - 1));
      return array;
    }
    default: {
      llvm::json::Object object;
      for (size_t i = random() % 4; i > 0; --i) object[text()] = random_value(random, depth - 1);
      return object;
    }
  }
}

std::string printed(const llvm::json::Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

bool truth_of(const llvm::json::Value& value) {
  if (const auto* array = value.getAsArray()) return !array->empty();
  if (const auto* object = value.getAsObject()) return !object->empty();
  if (const auto text = value.getAsString()) return !text->empty();
  return value.getAsBoolean().value_or(value.getAsNumber().value_or(0) != 0);
}

TEST(JsonCursor, AgreesWithAStrictLibraryOnValidJson) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const llvm::json::Value value = random_value(random, 4);
    const std::string text = printed(value);
    const std::string followed = " " + text + ",1";
    ASSERT_EQ(JsonCursor(followed).value(), text);
    ASSERT_EQ(is_truthy(text), truth_of(value)) << text;
    if (const auto string = value.getAsString()) ASSERT_EQ(text_of(text), string->str());
  }
}

TEST(JsonCursor, RefusesBrokenStructure) {
  for (const char* text : {"", "{", "[,]", "[1 2]", "{\"a\"}", "{\"a\":}", "{a:1}", "[}", "{]",
                           "tru", "-", "\"a\\\"", "[1,,]", "[1}"}) {
    EXPECT_EQ(JsonCursor(text).value(), "") << text;
  }
}

TEST(Records, ATearAtAnyByteLosesOnlyTheTornRecord) {
  std::mt19937 random(2);
  const auto record = [&](const std::string& message) {
    return R"({"antithesis_assert":{"details":)" + printed(random_value(random, 3)) +
           R"(,"hit":true,"must_hit":true,"assert_type":"always","message":")" + message + "\"}}";
  };
  for (int i = 0; i < 100; ++i) {
    const std::string torn = record("torn");
    const std::string whole = record("whole");
    for (size_t size = 1; size < torn.size(); ++size) {
      const std::string line = torn.substr(0, size) + whole;
      std::vector<std::string> messages;
      bool is_torn = false;
      read_records(
          line, [&](const Record& read) { messages.push_back(text_of(read.message)); },
          [&](std::string_view) { is_torn = true; });
      ASSERT_TRUE(is_torn);
      ASSERT_EQ(messages, std::vector<std::string>{"whole"}) << line;
    }
  }
}

}  // namespace
}  // namespace assertcat::report

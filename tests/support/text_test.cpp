#include "support/text.h"

#include <random>

#include <gtest/gtest.h>

namespace assertcat {
namespace {

TEST(IsUtf8, JudgesACharacterAtEveryOffset) {
  for (size_t offset = 0; offset < 600; ++offset) {
    const std::string before(offset, 'a');
    ASSERT_TRUE(is_utf8(before + "\xF0\x9F\x90\xB1z")) << offset;
    ASSERT_FALSE(is_utf8(before + "\xF0\x9F\x90z")) << offset;
    ASSERT_FALSE(is_utf8(before + "\x90")) << offset;
  }
}

TEST(FindBytes, AgreesWithThePlainSearch) {
  std::mt19937 random(1);
  const auto letters = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += "ab\xFF"[random() % 3];
    return text;
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = letters(random() % 300);
    const std::string needle = letters(1 + random() % 7);
    const size_t from = random() % (text.size() + 2);
    ASSERT_EQ(find_bytes(text, needle, from), text.find(needle, from)) << "round " << round;
  }
}

}  // namespace
}  // namespace assertcat

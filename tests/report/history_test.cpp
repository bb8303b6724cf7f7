#include "report/log/history.h"

#include <fstream>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "support/text.h"

namespace assertcat::report {
namespace {

std::string saved(const std::string& text) {
  std::string path =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

TEST(History, ReadsBackEachEntryWhateverItsTextHolds) {
  constexpr std::string_view kBytes = " \n\r\t|#-+.1aFAIL\\\x1b\xc3\xa9\xff";
  constexpr size_t kEntries = 20'000;  // several chunks of the reader
  std::mt19937 random(1);
  std::vector<std::string> texts(kEntries);
  const auto entry_at = [&](size_t i) {
    return HistoryEntry{i / 64.0, i % 3 == 0 ? "" : "db", i % 3 == 1 ? i : 0,
                        static_cast<HistoryEntry::Type>(i % 14), texts[i]};
  };
  std::string lines;
  for (size_t i = 0; i < kEntries; ++i) {
    while (random() % 12 != 0) texts[i] += kBytes[random() % kBytes.size()];
    append_line(lines, entry_at(i), i % 9);
  }
  size_t count = 0;
  const std::string path = saved(lines);
  const uint64_t unreadable = read_history(path, [&](const HistoryEntry& read) {
    const HistoryEntry written = entry_at(count++);
    EXPECT_EQ(std::tie(read.time, read.source, read.start, read.type),
              std::tie(written.time, written.source, written.start, written.type));
    EXPECT_EQ(read.text, printable(written.text));
  });
  std::remove(path.c_str());
  EXPECT_EQ(count, kEntries);
  EXPECT_EQ(unreadable, 0);
}

TEST(History, ReadsAFileThatAnEditorSavedAndCountsDamagedLines) {
  const std::string path = saved(
      "\xEF\xBB\xBF 0.5 db#2 | a\r\n\r\nsoon db | b\r\n0.6 db#x | c\r\n0.7 db\r\n0.8 - quiet d");
  std::string texts;
  EXPECT_EQ(read_history(path, [&](const HistoryEntry& entry) { texts += entry.text; }), 3);
  std::remove(path.c_str());
  EXPECT_EQ(texts, "ad");
}

}  // namespace
}  // namespace assertcat::report

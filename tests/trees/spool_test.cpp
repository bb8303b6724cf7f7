#include "trees/image/spool.h"

#include <random>

#include <gtest/gtest.h>

namespace assertcat::image {
namespace {

constexpr uint64_t kPlainBytes = 2 * Scratch::kBlockBytes;

// Gives the memory that 1 MiB of text took.
uint64_t check_round_trip(const std::string& folder) {
  const auto scratch = std::make_shared<Scratch>(folder, kPlainBytes);
  Spool spool(scratch);
  std::mt19937 random(5);
  std::string all;
  while (all.size() < kMiB) {
    std::string piece(random() % 100'000, ' ');
    for (char& letter : piece) letter = static_cast<char>('a' + random() % 4);
    spool.append(piece);
    all += piece;
  }
  spool.finish();
  for (int round = 0; round < 200; ++round) {
    const size_t offset = random() % all.size();
    const size_t count = std::min<size_t>(random() % 200'000, all.size() - offset);
    EXPECT_TRUE(spool.read(offset, count) == all.substr(offset, count)) << offset << "+" << count;
  }
  return scratch->memory_used();
}

TEST(Spool, MovesToATemporaryFile) { EXPECT_EQ(check_round_trip(testing::TempDir()), kPlainBytes); }

TEST(Spool, CompressesWhereThereIsNoTemporaryFolder) {
  const uint64_t memory = check_round_trip("/no/such/folder");
  EXPECT_GT(memory, kPlainBytes);
  EXPECT_LT(memory, kMiB / 2);
}

}  // namespace
}  // namespace assertcat::image

#include "languages/rust/syntax/words.h"

#include <bit>
#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

#include "languages/rust/syntax/bytes.h"

namespace assertcat::rust {
namespace {

constexpr size_t kLoadSize = sizeof(uint64_t);
constexpr size_t kHashedSize = 2 * kLoadSize;

// By a word's size: which bytes of each of two loads are its own.
constexpr auto kOwnBytes = [] {
  std::array<std::array<uint64_t, kBlockSize>, 2> masks{};
  for (size_t size = 1; size < kBlockSize; ++size) {
    for (size_t byte = 0; byte < std::min(size, kHashedSize); ++byte) {
      masks[byte / kLoadSize][size] |= uint64_t{0xFF} << 8 * (byte % kLoadSize);
    }
  }
  return masks;
}();

// Of its size and its first 16 bytes, with no branch. It reads that many even of a shorter word.
[[gnu::always_inline]] inline uint64_t hash_of(const char* word, size_t size) {
  using llvm::support::endian::read64le;
  const uint64_t first = read64le(word) & kOwnBytes[0][size];
  const uint64_t second = read64le(word + kLoadSize) & kOwnBytes[1][size];
  const __uint128_t product =
      __uint128_t{first ^ 0x9E3779B97F4A7C15} * ((second + size) ^ 0xC2B2AE3D27D4EB4F);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

bool is_in_word(char letter) { return is_word_byte(static_cast<unsigned char>(letter)); }

}  // namespace

uint64_t hash_of_word(StringRef word) {
  std::array<char, kHashedSize> padded{};
  std::ranges::copy(word.take_front(kHashedSize), padded.begin());
  return hash_of(padded.data(), std::min(word.size(), kBlockSize - 1));
}

StringRef first_word(StringRef text) { return text.take_while(is_in_word); }

StringRef last_word(StringRef text) {
  size_t start = text.size();
  while (start > 0 && is_in_word(text[start - 1])) --start;
  return text.substr(start);
}

void WordSet::add(StringRef word) {
  word.consume_front("r#");
  if (!words_.insert(word).second) return;
  hashes_.push_back(hash_of_word(word));
  table_[hashes_.back() >> (64 - kTableBits)] = true;
}

WordSet::Search WordSet::search(StringRef text) const {
  std::vector<StringRef> found;
  WordFilter all(text.size());
  const auto note = [&](size_t start, size_t size, uint64_t hash) {
    all.add(hash);
    if (table_[hash >> (64 - kTableBits)]) [[unlikely]] {
      if (const StringRef word = text.substr(start, size); contains(word)) found.push_back(word);
    }
  };
  std::array<char, kBlockSize + kHashedSize> padded{};
  // No block starts inside a word.
  for (size_t block = 0; block < text.size();) {
    const uint64_t bits = bits_where(text, block, [](Bytes bytes) { return is_word_byte(bytes); });
    if (bits == ~uint64_t{0}) {
      const StringRef word = first_word(text.substr(block));
      note(block, word.size(), hash_of_word(word));
      block += word.size();
      continue;
    }
    const char* bytes = text.begin() + block;
    if (text.size() - block < padded.size()) {
      std::ranges::copy(text.substr(block), padded.begin());
      bytes = padded.data();
    }
    uint64_t starts = bits & ~(bits << 1);
    for (uint64_t ends = ~bits & bits << 1; ends != 0; ends &= ends - 1, starts &= starts - 1) {
      const size_t start = __builtin_ctzll(starts);
      const size_t size = std::countr_zero(ends) - start;
      note(block + start, size, hash_of(bytes + start, size));
    }
    block += kBlockSize - std::countl_one(bits);
  }
  return {std::move(found), std::move(all)};
}

bool WordSet::may_be_in(const WordFilter& text, size_t since) const {
  // Past this, a search is as quick.
  if (size() - since > 16 * text.slot_count()) return true;
  return llvm::any_of(llvm::drop_begin(hashes_, since),
                      [&](uint64_t hash) { return text.may_hold(hash); });
}

}  // namespace assertcat::rust

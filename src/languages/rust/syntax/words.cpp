#include "languages/rust/syntax/words.h"

#include <bit>
#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

#include "languages/rust/syntax/bytes.h"

namespace assertcat::rust {
namespace {

constexpr size_t kLoadSize = sizeof(uint64_t);
constexpr size_t kMaxHashed = kBlockSize - 1;  // of a word's bytes

// By a word's size: which bytes of a load are its own.
constexpr auto kOwnBytes = [] {
  std::array<uint64_t, kMaxHashed + 1> masks{};
  for (size_t size = 1; size < masks.size(); ++size) {
    masks[size] = ~uint64_t{0} >> 8 * (kLoadSize - std::min(size, kLoadSize));
  }
  return masks;
}();

// Of the first and the last 8 bytes, with no branch. It reads that many even of a shorter word.
[[gnu::always_inline]] inline uint64_t hash_of(const char* word, size_t size) {
  using llvm::support::endian::read64le;
  const uint64_t head = read64le(word) & kOwnBytes[size];
  const uint64_t tail = read64le(word + std::max(size, kLoadSize) - kLoadSize) & kOwnBytes[size];
  const __uint128_t product =
      __uint128_t{head ^ 0x9E3779B97F4A7C15} * ((tail + size) ^ 0xC2B2AE3D27D4EB4F);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

bool is_in_word(char letter) { return is_word_byte(static_cast<unsigned char>(letter)); }

}  // namespace

uint64_t hash_of_word(StringRef word) {
  std::array<char, kBlockSize> padded{};
  std::ranges::copy(word.take_front(kMaxHashed), padded.begin());
  return hash_of(padded.data(), std::min(word.size(), kMaxHashed));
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
  table_.set(hashes_.back() >> (64 - kTableBits));
}

WordSet::Search WordSet::search(StringRef text) const {
  Search result{.all = WordFilter(text.size())};
  const auto word_bytes = [&](size_t block) {
    return bits_where(text, block, [](Bytes bytes) { return is_word_byte(bytes); });
  };
  std::array<char, 2 * kBlockSize + kLoadSize> padded{};
  uint64_t before = 0;
  uint64_t bits = word_bytes(0);
  for (size_t block = 0; block < text.size(); block += kBlockSize) {
    const char* bytes = text.begin() + block;
    if (text.size() - block < padded.size()) {
      std::ranges::copy(text.substr(block), padded.begin());
      bytes = padded.data();
    }
    const uint64_t after = word_bytes(block + kBlockSize);
    uint64_t likely = 0;
    for (uint64_t starts = bits & ~(bits << 1 | before >> 63); starts != 0; starts &= starts - 1) {
      const int start = std::countr_zero(starts);
      const auto onwards = static_cast<uint64_t>((__uint128_t{after} << 64 | bits) >> (start & 63));
      const uint64_t hash =
          hash_of(bytes + start, std::countr_zero(~onwards | uint64_t{1} << kMaxHashed));
      result.all.add(hash);
      likely |= uint64_t{table_[hash >> (64 - kTableBits)]} << start;
    }
    for (; likely != 0; likely &= likely - 1) {
      const StringRef word = first_word(text.substr(block + std::countr_zero(likely)));
      if (words_.contains(word)) result.found.push_back(word);
    }
    before = std::exchange(bits, after);
  }
  return result;
}

bool WordSet::may_be_in(const WordFilter& text, size_t since) const {
  // Past this, a search is as quick.
  if (size() - since > 16 * text.slot_count()) return true;
  return llvm::any_of(llvm::drop_begin(hashes_, since),
                      [&](uint64_t hash) { return text.may_hold(hash); });
}

}  // namespace assertcat::rust

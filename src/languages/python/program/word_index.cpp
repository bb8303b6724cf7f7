#include "languages/python/program/word_index.h"

#include <array>
#include <bit>
#include <numeric>

#include <llvm/ADT/SmallVector.h>

#include "languages/python/syntax/words.h"

namespace assertcat::python {

WordIndex::Hashes WordIndex::hashes_in(std::string_view text) {
  // No slot starts with a hash that belongs in it.
  std::array<uint32_t, 4096> recent = {1};
  llvm::SmallVector<uint32_t, 8192> hashes;
  hashes.resize_for_overwrite(text.size() / 2 + 1);
  uint32_t* next = hashes.data();
  for_each_word(text, [&](std::string_view word) {
    const uint32_t hash = hash_word(word, text.end() - word.end());
    // Whether a word is new cannot be predicted, so there is no branch on it.
    *next = hash;
    next += std::exchange(recent[hash % recent.size()], hash) != hash ? 1 : 0;
  });
  return {hashes.data(), next};
}

WordIndex::WordIndex(std::span<const Hashes> texts)
    : number_mask_(std::bit_ceil(texts.size()) - 1) {
  constexpr size_t kEntriesPerBucket = 32;
  size_t count = 0;
  for (const Hashes& hashes : texts) count += hashes.size();
  bucket_mask_ = std::bit_ceil(count / kEntriesPerBucket + texts.size()) - 1;
  starts_.resize(bucket_mask_ + 2);
  for (const Hashes& hashes : texts) {
    for (const uint32_t hash : hashes) ++starts_[hash & bucket_mask_];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(count);
  for (uint32_t number = 0; number < texts.size(); ++number) {
    for (const uint32_t hash : texts[number])
      entries_[--starts_[hash & bucket_mask_]] = (hash & ~number_mask_) | number;
  }
}

void WordIndex::find(std::string_view word, std::vector<uint32_t>& found) const {
  const uint32_t hash = hash_word(word);
  const size_t bucket = hash & bucket_mask_;
  for (size_t at = starts_[bucket]; at < starts_[bucket + 1]; ++at) {
    if (((entries_[at] ^ hash) & ~number_mask_) == 0) found.push_back(entries_[at] & number_mask_);
  }
}

}  // namespace assertcat::python

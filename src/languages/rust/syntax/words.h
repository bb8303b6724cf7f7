// Searches text for many words at once, at several bytes a nanosecond. Comments and literals are
// text like any other, so it finds every word that the lexer would, and more.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

namespace assertcat::rust {

using llvm::StringRef;

// A Bloom filter of all the words of a text, a sixteenth of its size.
class WordFilter {
 public:
  explicit WordFilter(size_t text_size = 0) : slots_(text_size / 128 + 8) {}

  void add(uint64_t hash) { slots_[slot_of(hash)] |= bits_of(hash); }
  [[nodiscard]] bool may_hold(uint64_t hash) const {
    return (~slots_[slot_of(hash)] & bits_of(hash)) == 0;
  }
  [[nodiscard]] size_t slot_count() const { return slots_.size(); }

 private:
  [[nodiscard]] size_t slot_of(uint64_t hash) const { return (hash >> 32) * slots_.size() >> 32; }
  static uint64_t bits_of(uint64_t hash) {
    constexpr uint64_t kBit = 1;
    return kBit << (hash & 63) | kBit << (hash >> 6 & 63) | kBit << (hash >> 12 & 63);
  }

  std::vector<uint64_t> slots_;
};

[[nodiscard]] uint64_t hash_of_word(StringRef word);

class WordSet {
 public:
  struct Search {
    std::vector<StringRef> found;  // in the text, in its order
    WordFilter all;
  };

  // `r#name` stands for `name`.
  void add(StringRef word);
  [[nodiscard]] bool contains(StringRef word) const { return words_.contains(word); }
  [[nodiscard]] size_t size() const { return hashes_.size(); }
  [[nodiscard]] auto words() const { return words_.keys(); }

  [[nodiscard]] Search search(StringRef text) const;
  // Whether the text may hold a word that was added when size() was at least `since`.
  [[nodiscard]] bool may_be_in(const WordFilter& text, size_t since) const;

 private:
  static constexpr int kTableBits = 14;

  llvm::StringSet<> words_;
  std::vector<uint64_t> hashes_;
  std::array<bool, 1 << kTableBits> table_{};  // of the hashes' high bits
};

// Those at the start and at the end of the text; empty if there is none.
[[nodiscard]] StringRef first_word(StringRef text);
[[nodiscard]] StringRef last_word(StringRef text);

}  // namespace assertcat::rust

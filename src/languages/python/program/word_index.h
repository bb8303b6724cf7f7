// Which of many texts hold a word. Making it costs about as much as ten searches of them all.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace assertcat::python {

class WordIndex {
 public:
  // The hashes of a text's words, with most repeats left out.
  using Hashes = std::vector<uint32_t>;
  [[nodiscard]] static Hashes hashes_in(std::string_view text);

  explicit WordIndex(std::span<const Hashes> texts);

  // Appends the number of each text that holds the word, and rarely of another. They may repeat.
  void find(std::string_view word, std::vector<uint32_t>& found) const;

 private:
  // The low bits of an entry are a text's number, and the rest are those of a hash.
  uint32_t number_mask_;
  uint32_t bucket_mask_;
  // The entries of bucket b are those from starts_[b] to starts_[b + 1].
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> entries_;
};

}  // namespace assertcat::python

// Which names may lead to an assertion, judging by spelling alone. It errs towards "may", so a call
// that holds none of them needs no expansion.
#pragma once

#include <vector>

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/rust/syntax/outline.h"

namespace assertcat::rust {

// The names' text must outlive it.
class Suspects {
 public:
  [[nodiscard]] bool may_contain(uint32_t word_hash) const { return hashes_[word_hash]; }
  [[nodiscard]] bool contains(StringRef name) const {
    return may_contain(hash_of_word(name)) && names_.contains(name);
  }
  [[nodiscard]] bool any_in(Tokens tokens) const;

  void add(StringRef name);
  // Makes `name` one as soon as any word of its definition is.
  void define(StringRef name, Tokens definition);

 private:
  llvm::DenseSet<StringRef> names_;
  llvm::BitVector hashes_{kWordHashes};  // of those
  llvm::DenseMap<StringRef, std::vector<StringRef>> users_;
};

}  // namespace assertcat::rust

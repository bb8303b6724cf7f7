// Which names may lead to an assertion, judging by spelling alone. It errs towards "may", so a call
// that holds none of them needs no expansion.
#pragma once

#include <bitset>

#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

// The names' text must outlive it.
class Suspects {
 public:
  [[nodiscard]] bool contains(StringRef name) const {
    return sketches_[sketch_of(name)] && names_.contains(name);
  }
  [[nodiscard]] const llvm::DenseSet<StringRef>& names() const { return names_; }
  [[nodiscard]] bool any_in(Tokens tokens) const;

  void add(StringRef name);
  // Makes `name` one as soon as any word of its definition is.
  void define(StringRef name, Tokens definition);
  void define(StringRef name, StringRef word);

 private:
  static constexpr size_t kSketches = 4096;

  // Most words are told from all the names by this, which costs less than a hash.
  static size_t sketch_of(StringRef name) {
    return name.empty() ? 0
                        : (name.size() * 797 + name.front() * size_t{31} + name.back()) % kSketches;
  }

  std::bitset<kSketches> sketches_;
  llvm::DenseSet<StringRef> names_;
  llvm::DenseMap<llvm::CachedHashStringRef, llvm::SmallVector<StringRef, 1>> users_;
};

}  // namespace assertcat::rust

// Which names may lead to an assertion, judging by spelling alone. It errs towards "may", so a call
// that holds none of them needs no expansion.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

// The names' text must outlive it.
class Suspects {
 public:
  [[nodiscard]] bool contains(StringRef name) const { return names_.contains(name); }
  [[nodiscard]] const llvm::DenseSet<StringRef>& names() const { return names_; }
  [[nodiscard]] bool any_in(Tokens tokens) const;

  void add(StringRef name);
  // Makes `name` one as soon as any word of its definition is.
  void define(StringRef name, Tokens definition);
  void define(StringRef name, StringRef word);

 private:
  llvm::DenseSet<StringRef> names_;
  llvm::DenseMap<StringRef, llvm::SmallVector<StringRef, 1>> users_;
};

}  // namespace assertcat::rust

#include "languages/rust/crates/suspects.h"

namespace assertcat::rust {

bool Suspects::any_in(Tokens tokens) const {
  return llvm::any_of(
      tokens, [&](const Token& token) { return token.is_word() && contains(token.text()); });
}

void Suspects::add(StringRef name) {
  for (llvm::SmallVector<StringRef> pending = {name}; !pending.empty();) {
    const StringRef next = pending.back();
    pending.pop_back();
    sketches_.set(sketch_of(next));
    const auto users = users_.find(llvm::CachedHashStringRef(next));
    if (names_.insert(next).second && users != users_.end()) {
      llvm::append_range(pending, users->second);
    }
  }
}

void Suspects::define(StringRef name, Tokens definition) {
  bool is_variable_or_member = false;
  for (const Token& token : definition) {
    if (token.is_word() && !is_variable_or_member) define(name, token.text());
    is_variable_or_member = token.is_any({"$", "."});
  }
}

void Suspects::define(StringRef name, StringRef word) {
  if (contains(word)) {
    add(name);
    return;
  }
  auto& users = users_[llvm::CachedHashStringRef(word)];
  if (users.empty() || users.back() != name) users.push_back(name);
}

}  // namespace assertcat::rust

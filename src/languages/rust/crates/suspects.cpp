#include "languages/rust/crates/suspects.h"

namespace assertcat::rust {

bool Suspects::any_in(Tokens tokens) const {
  return llvm::any_of(
      tokens, [&](const Token& token) { return token.is_word() && contains(token.text()); });
}

void Suspects::add(StringRef name) {
  for (std::vector<StringRef> pending = {name}; !pending.empty();) {
    const StringRef next = pending.back();
    pending.pop_back();
    hashes_.set(hash_of_word(next));
    const auto users = users_.find(next);
    if (names_.insert(next).second && users != users_.end()) {
      llvm::append_range(pending, users->second);
    }
  }
}

void Suspects::define(StringRef name, Tokens definition) {
  if (any_in(definition)) add(name);
  if (contains(name)) return;
  for (const Token& token : definition) {
    if (!token.is_word()) continue;
    std::vector<StringRef>& users = users_[token.text()];
    if (users.empty() || users.back() != name) users.push_back(name);
  }
}

}  // namespace assertcat::rust

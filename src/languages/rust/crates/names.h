// Resolves paths, through `use`, globs, re-exports and the textual scope of macros.
#pragma once

#include <deque>
#include <map>

#include <llvm/ADT/DenseSet.h>

#include "languages/rust/crates/crate.h"

namespace assertcat::rust {

inline constexpr StringRef kRawFunction = "assert_raw";
inline constexpr StringRef kSetupFunction = "setup_complete";

class Names {
 public:
  Names(const Spellings& spellings, const std::deque<Crate>& crates)
      : spellings_(spellings), crates_(crates) {}

  [[nodiscard]] Scope* add_scope(const Scope& scope) { return &scopes_.emplace_back(scope); }
  void bind(Scope* scope, StringRef name, Binding binding);
  void bind_glob(Scope* scope, Binding import);
  // For the text that follows it.
  void define_macro(Scope* scope, const Binding& macro);
  // `extern crate` at the root gives the whole crate a name, or with #[macro_use] its macros.
  [[nodiscard]] Scope* prelude_of(Crate& crate);
  // Where the constants of a type's `impl` blocks go.
  [[nodiscard]] Scope* scope_of_type(Scope* scope, StringRef name);

  // Empty if it names nothing that is collected, such as a function or a macro of std.
  [[nodiscard]] Meanings resolve(const Path& path, Namespace space, Scope* scope,
                                 const Order& order);
  // Expansions may have made the modules that globs name.
  void forget_globs() { glob_targets_.clear(); }

 private:
  using Key = std::pair<const Scope*, StringRef>;
  using Visited = llvm::SmallDenseSet<const Scope*>;
  class Found;

  [[nodiscard]] Meanings follow(const Path& path, Namespace space, Scope* scope,
                                const Order& order);
  [[nodiscard]] Meanings first_segment(const Token& segment, Namespace space, Scope* scope,
                                       const Order& order);
  [[nodiscard]] Meanings other_crate(StringRef name, Crate& crate);
  void find_textual(StringRef name, const Scope* scope, const Order& order, Found& found);
  void find_member(const Meaning& parent, StringRef name, Namespace space, const Scope* viewer,
                   Visited& visited, Found& found);
  void find_bound(Scope* scope, StringRef name, Namespace space, const Scope* viewer, Found& found);
  void find_in_globs(Scope* scope, StringRef name, Namespace space, const Scope* viewer,
                     Visited& visited, Found& found);
  [[nodiscard]] Meanings follow_import(Binding& binding, Namespace space, Scope* scope);
  [[nodiscard]] bool sdk_has(StringRef name, Namespace space) const;

  const Spellings& spellings_;
  const std::deque<Crate>& crates_;
  std::deque<Scope> scopes_;
  std::map<Key, std::vector<Binding>> bindings_;
  std::map<Key, std::map<Order, Meaning>> macros_;
  std::map<const Scope*, std::vector<Binding>> globs_;
  std::map<const Binding*, Meanings> glob_targets_;
  std::map<const Crate*, Scope*> preludes_;
  std::map<Key, Scope*> types_;
  size_t steps_ = 0;
  size_t depth_ = 0;
};

}  // namespace assertcat::rust

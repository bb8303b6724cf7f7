// Resolves paths, through `use`, globs, re-exports and the textual scope of macros.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/TinyPtrVector.h>
#include <llvm/Support/Allocator.h>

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

  // `read` binds the names of a module that was unread, when a path first leads into it.
  void read_modules_by(std::function<void(const Scope*)> read) { read_module_ = std::move(read); }
  // If it is unread.
  void read(Scope* module);

  // Empty if it names nothing that is collected, such as a function or a macro of std.
  [[nodiscard]] Meanings resolve(const Path& path, Namespace space, Scope* scope,
                                 const Order& order);
  // Expansions may have made the modules that globs name.
  void forget_globs() { glob_indexes_.clear(); }

 private:
  using Key = std::pair<const Scope*, StringRef>;
  using Visited = llvm::SmallDenseSet<const Scope*>;
  using Binders = llvm::SmallDenseMap<const Scope*, llvm::TinyPtrVector<Binding*>, 4>;
  class Found;

  // Of the globs of one scope, by their numbers. With it a lookup visits only those that may bring
  // the name.
  struct GlobIndex {
    std::vector<Meanings> targets;
    // Those whose path may itself start at a glob's name come last.
    std::set<std::pair<bool, size_t>> unresolved;
    // By each module whose own names they bring; and those that may bring any name.
    llvm::SmallDenseMap<const Scope*, llvm::SmallVector<size_t, 1>, 2> by_module;
    std::vector<size_t> open_ended;
    size_t nesting = 0;
    bool is_narrowed = false;
  };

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
  [[nodiscard]] const Binders* binders_of(StringRef name) const;
  [[nodiscard]] llvm::ArrayRef<Binding*> bindings_of(const Scope* scope, StringRef name) const;
  void resolve_globs(Scope* scope, const Scope* viewer, GlobIndex& index);
  void narrow_globs(const Scope* scope, GlobIndex& index);
  [[nodiscard]] bool add_modules_behind(const Meanings& targets, const Scope* viewer,
                                        llvm::SmallVectorImpl<const Scope*>& modules) const;
  [[nodiscard]] bool may_start_at_glob(const Path& path, Scope* scope) const;
  [[nodiscard]] bool has_visible_glob(const Scope* scope, const Scope* viewer) const;
  [[nodiscard]] llvm::SmallVector<size_t> globs_to_search(const GlobIndex& index,
                                                          StringRef name) const;
  [[nodiscard]] Meanings follow_import(Binding& binding, Namespace space, Scope* scope);
  [[nodiscard]] bool sdk_has(StringRef name, Namespace space) const;

  const Spellings& spellings_;
  const std::deque<Crate>& crates_;
  std::deque<Scope> scopes_;
  llvm::SpecificBumpPtrAllocator<Binding> allocator_;
  // By name, then by the scope that binds it.
  llvm::DenseMap<llvm::CachedHashStringRef, Binders*> bindings_;
  llvm::SpecificBumpPtrAllocator<Binders> binder_allocator_;
  std::map<Key, std::map<Order, Meaning>> macros_;
  std::map<const Scope*, std::vector<Binding>> globs_;
  std::map<const Scope*, GlobIndex> glob_indexes_;
  std::map<const Scope*, std::vector<const Scope*>> globbed_by_;  // as in `by_module`
  std::map<const Crate*, Scope*> preludes_;
  std::map<Key, Scope*> types_;
  std::function<void(const Scope*)> read_module_;
  // Of the path at hand: the unread modules that it met, and the scopes whose globs it resolved.
  std::vector<Scope*> unread_;
  std::vector<const Scope*> indexed_;
  size_t steps_ = 0;
  size_t depth_ = 0;
};

}  // namespace assertcat::rust

// All that the stages share about the crates of one scan.
#pragma once

#include <deque>

#include <llvm/Support/StringSaver.h>

#include "languages/rust/cargo/cfg.h"
#include "languages/rust/crates/files.h"
#include "languages/rust/crates/names.h"
#include "languages/rust/crates/suspects.h"
#include "languages/rust/syntax/grammar.h"

namespace assertcat::rust {

struct Program {
  const Sources& sources;
  const Spellings& spellings;
  Files& files;
  Cfg& cfg;
  Suspects asserting;
  Suspects declaring;        // macros that may add a name to the block that calls them
  Suspects wanted;           // what the files should have been searched for
  std::deque<Crate> crates;  // each after those that it depends on
  std::deque<ModuleFile> module_files;
  std::deque<Place> places;
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver texts{allocator};  // of names that no token spells
  Names names{spellings, crates};
  Grammar grammar;
  // A module whose file is not loaded. It is walked only if a name is looked for in it.
  struct UnreadModule {
    File* file = nullptr;
    Place place;
  };
  std::map<const Scope*, UnreadModule> unread_modules;
  // Procedural macros that assert, and whether each is used in a way that cannot be read.
  struct Procedural {
    Location assertion;  // the first in its crate
    std::map<StringRef, bool> is_used;
  };
  std::map<const Crate*, Procedural> procedurals;
  Catalog catalog;

  // Of a macro, or of a name that `use` gives.
  void define(StringRef name, Tokens definition) {
    for (Suspects* each : {&asserting, &declaring, &wanted}) each->define(name, definition);
  }
  [[nodiscard]] Location location_of(StringRef span) const {
    return files.holding(span.begin()).location_of(span);
  }
  // What lies outside the scan is read only for its names.
  [[nodiscard]] bool is_scanned(StringRef span) const {
    return files.holding(span.begin()).source != nullptr;
  }
  void add_unresolved(const Call& call, std::string_view sdk_name, std::string reason) {
    const StringRef span = call.context.origin.text;
    if (!is_scanned(span)) return;
    const LeftOut left_out = call.context.left_out;
    catalog.unresolved.push_back({.location = location_of(span),
                                  .call = sdk_name,
                                  .reason = std::move(reason),
                                  .left_out = may_be_on(left_out) ? LeftOut::kNo : left_out});
  }
};

}  // namespace assertcat::rust

// Every macro definition in the files that matter, whatever conditions are around it. It answers
// "may", never "does": only Clang says what a name means at one place.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "languages/cpp/files/files.h"
#include "languages/cpp/flags/flags.h"
#include "languages/cpp/index/include_graph.h"
#include "languages/cpp/text/excerpt.h"

namespace assertcat::cpp {

// The files whose directives may change what some words expand to.
struct Needs {
  std::vector<const File*> files;
  std::vector<std::vector<const File*>> redefiners;  // each group defines one name, so order counts
};

class MacroIndex {
 public:
  // `flags` must outlive it.
  MacroIndex(const Files& files, const IncludeGraph& graph, std::span<const File* const> members,
             std::span<const MacroFlag> flags);

  [[nodiscard]] const WatchedWords& watched() const { return watched_; }

  // The SDK's name for the assertion that `name` is or may expand to; empty if there is none.
  [[nodiscard]] std::string_view call_behind(std::string_view name) const {
    return calls_.lookup(name);
  }

  // The wrappers that headers offer to all. A call of one that is not defined is worth a report.
  [[nodiscard]] std::span<const std::string_view> public_wrappers() const { return public_; }

  [[nodiscard]] Needs needs_of(std::span<const std::string_view> words) const;

 private:
  // A word of a definition or a condition. needs_of() meets the same ones again and again.
  struct Word {
    size_t id = 0;
    std::vector<std::string_view> users;  // the macros whose definitions hold it
  };
  using Words = std::vector<const llvm::StringMapEntry<Word>*>;
  struct Definition {
    const File* file;  // null for a flag
    std::string_view body;
    Words words;
  };
  struct Macro {
    std::vector<Definition> definitions;
    bool only_guards = true;
    bool ever_undefined = false;
  };
  using Entry = llvm::StringMapEntry<Macro>;

  llvm::StringMapEntry<Word>& intern(std::string_view word);
  [[nodiscard]] std::span<const std::string_view> users_of(std::string_view word) const;
  void find_wrappers(std::span<const std::string_view> calls);
  void watch(std::string_view name, WatchedWords::Role role);

  const IncludeGraph& graph_;
  llvm::StringMap<Macro> macros_;
  llvm::StringMap<Word> words_;
  llvm::DenseMap<const File*, Words> tested_;
  std::vector<const Entry*> sorted_;  // without include guards
  llvm::StringMap<std::string_view> calls_;
  std::vector<std::string_view> public_;
  WatchedWords watched_;
};

// In capitals, as macros are by custom.
[[nodiscard]] bool looks_like_macro(std::string_view name);

}  // namespace assertcat::cpp

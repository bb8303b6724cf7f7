// Every macro definition in the files that matter, whatever conditions are around it. It answers
// "may", never "does": only Clang says what a name means at one place.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "languages/cpp/files/files.h"
#include "languages/cpp/flags/flags.h"
#include "languages/cpp/index/include_graph.h"
#include "languages/cpp/text/constant_table.h"
#include "languages/cpp/text/excerpt.h"

namespace assertcat::cpp {

using MacroId = uint32_t;

// The macros that may change what some words expand to, and the files that define them.
struct Needs {
  std::vector<MacroId> macros;
  std::vector<const File*> files;
  std::vector<std::vector<const File*>> redefiners;  // each group defines one name, so order counts
  bool probes_headers = false;                       // by __has_include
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
  [[nodiscard]] const llvm::StringSet<>& public_wrappers() const { return public_; }

  // Of words in the member `user`.
  [[nodiscard]] Needs needs_of(std::span<const std::string_view> words, const File& user) const;
  // Adds the words of the conditions around one of Outline::includes.
  void add_tested_around(size_t include, const File& member,
                         std::vector<std::string_view>& words) const;
  [[nodiscard]] Expansion expansion_of(std::string_view word) const;

  // Above every MacroId.
  [[nodiscard]] size_t count() const { return traits_.size(); }
  [[nodiscard]] std::optional<MacroId> id_of(std::string_view name) const;
  // One for each of Outline::macros.
  [[nodiscard]] std::span<const MacroId> ids_in(const File& member) const {
    return files_.at(&member).macros;
  }
  [[nodiscard]] bool is_guard(MacroId id) const { return traits_[id].is_guard; }
  // A guard that more than one line defines or undefines.
  [[nodiscard]] bool is_shared_guard(MacroId id) const {
    return traits_[id].is_guard && traits_[id].lines > 1;
  }
  [[nodiscard]] bool is_flag(MacroId id) const { return traits_[id].is_flag; }

 private:
  // A word of a definition or a condition. needs_of() meets the same ones again and again.
  struct Word {
    size_t id = 0;
    std::vector<std::string_view> users;  // the macros whose definitions hold it
  };
  using Words = std::vector<const llvm::StringMapEntry<Word>*>;
  // From an #if to its #endif. The first stands for all that is under no condition.
  struct Group {
    size_t outer = 0;
    Words tested;
  };
  struct Definition {
    const File* file;  // null for a flag
    size_t group = 0;
    bool pastes = false;
    Words words;
  };
  struct Macro {
    MacroId id = 0;
    std::vector<Definition> definitions;
    // Those in sources that nothing includes, which no other such source can see. By File::id.
    std::vector<Definition> in_units;
    bool only_literals = true;
    bool only_guards = true;
    bool ever_undefined = false;
  };
  using Entry = llvm::StringMapEntry<Macro>;
  struct Traits {
    bool is_guard = false;  // of some file
    bool is_flag = false;   // of some command
    uint32_t lines = 0;     // that define or undefine it
  };
  struct InFile {
    std::vector<size_t> include_groups;
    std::vector<MacroId> macros;
    bool is_unit = false;  // a source that nothing includes
  };

  void index(const File& file, const Outline& outline, InFile& in_file);
  Entry& define(std::string_view name, std::string_view body, Definition definition, bool in_unit);
  llvm::StringMapEntry<Word>& intern(std::string_view word);
  [[nodiscard]] std::span<const std::string_view> users_of(std::string_view word) const;
  void find_wrappers(std::span<const std::string_view> calls);
  void watch(std::string_view name, WatchedWords::Role role);

  const IncludeGraph& graph_;
  llvm::StringMap<Macro> macros_;
  llvm::StringMap<Word> words_;
  std::vector<Group> groups_;
  std::vector<Traits> traits_;  // by MacroId
  llvm::DenseMap<const File*, InFile> files_;
  std::vector<std::string_view> unbalanced_;  // macros that leave a bracket open, or close one
  std::vector<const Entry*> sorted_;          // without include guards
  llvm::StringMap<std::string_view> calls_;
  llvm::StringSet<> public_;
  WatchedWords watched_;
};

// In capitals, as macros are by custom.
[[nodiscard]] bool looks_like_macro(std::string_view name);

}  // namespace assertcat::cpp

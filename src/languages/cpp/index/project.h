// What is known of the files that may assert and of the headers around them, before any is
// preprocessed. Once it is made, any thread may read it.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Allocator.h>

#include "languages/cpp/index/header_search.h"
#include "languages/cpp/index/macro_index.h"
#include "languages/cpp/index/prefilter.h"
#include "support/workers.h"

namespace assertcat::cpp {

// The files other than system headers that one #include may mean.
using Targets = llvm::SmallVector<const File*, 1>;

// What is known of one file of the project.
struct Member {
  bool examined = false;  // Clang must see its code, not only its directives
  bool nests = false;     // it includes a file that may assert between braces, or is included so
  bool gates_includes = false;  // its conditions decide which of the project's files are included
  // It may include a file, or keep one from being read, in a way that the graph does not show.
  bool hides_includes = false;
  bool shares_guard = false;  // it sets an include guard that another line sets too
  bool includes_next = false;
  std::string excerpt;
  std::vector<Targets> targets;        // one for each of Outline::includes
  std::vector<const Folder*> folders;  // those of the flags that hold a header which it names
  // Those read to their end before all of its code and conditions.
  std::vector<const File*> leading_includes;
  Needs code_needs;  // of its excerpt
  Needs test_needs;  // of its conditions
  Needs gate_needs;  // of those that decide which of the project's files are read
};

class Project {
 public:
  // `flags` are the macros of every command.
  Project(Files& files, const Prefiltered& prefiltered, std::vector<MacroFlag> flags,
          const Workers& workers);

  [[nodiscard]] Files& files() const { return files_; }
  [[nodiscard]] const HeaderSearch& search() const { return search_; }
  [[nodiscard]] const MacroIndex& macros() const { return *macros_; }
  [[nodiscard]] const IncludeNode& node(const File& file) const { return graph_[file]; }
  [[nodiscard]] const Member& member(const File& file) const { return table_[file]; }
  // The candidates and all that they include, other than system headers. In path order.
  [[nodiscard]] std::span<const File* const> members() const { return members_; }
  [[nodiscard]] bool is_member(const File& file) const {
    return file.id < id_limit_ && is_member_[file.id];
  }
  // By any member.
  [[nodiscard]] bool is_included(const File& file) const { return is_included_[file.id]; }
  // Above the id of each member and of each file that one includes.
  [[nodiscard]] size_t id_limit() const { return id_limit_; }

  [[nodiscard]] bool uses_c_sdk() const { return uses_c_sdk_; }
  // For a file that no command compiles.
  [[nodiscard]] ReadAs language_of(const File& file) const;

  // Whether the include may mean any file, be it a system header.
  [[nodiscard]] bool can_find(const Outline::Include& include, const File& includer) const;
  // Null unless the member has enough constants to be worth cutting. Reads it on the first call.
  [[nodiscard]] const ConstantTable* constants_in(const File& file) const;

  // It is no member, yet has a word that may lead to an assertion.
  [[nodiscard]] bool has_unindexed_assertions(const File& file) const;

  [[nodiscard]] bool is_namespace(std::string_view name) const;
  // The project has a function of its own by this name, which is one that we watch for.
  [[nodiscard]] bool declares(std::string_view name) const { return declared_.contains(name); }
  // False only if no directive or excerpt of a member can spell this name, which starts with "__".
  [[nodiscard]] bool may_mention(std::string_view reserved_name) const;
  // Reads the system headers on the first call.
  [[nodiscard]] bool system_may_define(std::string_view name) const;

 private:
  void admit(std::span<const File* const> roots);
  void admit_callers_of_wrappers();
  void make_excerpts();
  void find_targets(const File& file);
  void drop_circular_leading_includes();
  void examine_includers_of_fragments();
  void find_needs(const File& file);
  void note_reserved_words(std::string_view text);
  void read_system_macros() const;

  Files& files_;
  const IncludeGraph& graph_;
  const HeaderSearch search_;
  const AnyPath& any_path_;
  const Workers& workers_;
  std::vector<MacroFlag> flags_;
  bool uses_c_sdk_;
  size_t id_limit_;
  std::vector<bool> is_member_;
  std::vector<bool> is_included_;
  FileTable<Member> table_;
  std::vector<const File*> members_;
  std::optional<MacroIndex> macros_;
  llvm::StringSet<> namespaces_;
  llvm::StringSet<> declared_;
  llvm::StringSet<> reserved_words_;
  mutable std::mutex mutex_;
  mutable llvm::DenseMap<const File*, bool> unindexed_;
  struct Constants {
    std::once_flag read;
    std::unique_ptr<ConstantTable> table;
  };
  mutable std::vector<Constants> constants_;  // by File::id
  mutable std::once_flag system_read_;
  mutable llvm::StringSet<llvm::BumpPtrAllocator> system_macros_;
};

// Visits `root` and each file other than a system header that it may include, once each.
class IncludeClosure {
 public:
  enum class Edges { kAll, kLeading };

  explicit IncludeClosure(const Project& project)
      : project_(project), stamps_(project.id_limit()) {}

  // Good until the next call.
  std::span<const File* const> of(const File& root, Edges edges = Edges::kAll);
  // Adds the closure of `root` to the last one, and gives the files that are new to it.
  std::span<const File* const> extend(const File& root, Edges edges = Edges::kAll);
  // Without what it includes. False if it was there.
  bool add(const File& file) { return std::exchange(stamps_[file.id], stamp_) != stamp_; }
  void clear() { ++stamp_; }
  // Whether the last closure holds `file`.
  [[nodiscard]] bool holds(const File& file) const { return stamps_[file.id] == stamp_; }

 private:
  const Project& project_;
  std::vector<unsigned> stamps_;
  unsigned stamp_ = 1;
  std::vector<const File*> found_;
};

}  // namespace assertcat::cpp

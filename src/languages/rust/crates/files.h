// The source files. One in a package that cannot reach the SDK costs a byte search. The others are
// searched for the wanted words: those that may lead to an assertion, a macro or another file. A
// file with such a word is loaded, as an excerpt. Of the rest no text is kept until it is asked
// for.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/DenseSet.h>

#include "languages/rust/cargo/packages.h"
#include "languages/rust/crates/mentions.h"
#include "languages/rust/crates/suspects.h"
#include "languages/rust/syntax/excerpt.h"
#include "languages/rust/syntax/lexer.h"
#include "source/line_index.h"
#include "source/source_text.h"

namespace assertcat::rust {

struct File {
  std::string real_path;
  const SourceFile* source = nullptr;  // null if it lies outside what is scanned
  Package* package = nullptr;
  std::string read_error;
  bool names_sdk = false;
  bool is_procedural = false;
  bool is_in_crate = false;

  // Once it is searched.
  std::optional<WordFilter> words;
  size_t words_wanted = 0;  // how many there were then
  size_t size = 0;
  bool is_utf16 = false;
  std::vector<Rename> renames;
  bool may_declare_modules = false;  // in other files

  // Once it is loaded.
  bool is_loaded = false;
  Excerpt excerpt;
  Lexed lexed;
  std::vector<const Token*> macro_names;  // each before its rules
  std::optional<LineIndex> lines;

  [[nodiscard]] Location location_of(StringRef span);
};

class Files {
 public:
  // `asserting` has the names that assert without being defined anywhere.
  Files(const Sources& sources, Packages& packages, const Suspects& asserting,
        const Workers& workers);

  // Null stands for the files with no Cargo.toml.
  [[nodiscard]] bool matters(const Package* package) const { return needed_.contains(package); }
  [[nodiscard]] std::map<std::string, File>& all() { return files_; }
  // Those of a package of procedural macros, which are never cut.
  [[nodiscard]] std::vector<File*> of_procedural(const Package& package);
  // Of the files that are searched.
  [[nodiscard]] size_t byte_count() const { return byte_count_; }

  // Whether it is the real path of a file that was walked or opened.
  [[nodiscard]] bool knows(const std::string& path) const { return files_.contains(path); }
  // Null if there is no such file. It is searched, but may not be loaded.
  File* open(const std::string& path);
  void load(File& file);
  [[nodiscard]] File& holding(const char* place) const;

  [[nodiscard]] Suspects wanted() const;
  void want(StringRef word);
  void want_everything() { shortcuts_ = Shortcuts::kOff; }
  // Whether a file may have lost a part that has since become wanted.
  [[nodiscard]] bool is_any_stale() const;
  // Before each walk of the crates. No token outlives it.
  void reload_stale();

 private:
  enum class Load { kIfWanted, kAlways };

  void find_needed(Packages& packages);
  [[nodiscard]] bool is_relevant(const File& file) const;
  [[nodiscard]] bool is_stale(const File& file) const;
  void want_wrappers();
  void read_all(std::string_view label, const std::vector<File*>& files);
  void read_one(File& file, Load load);
  [[nodiscard]] SourceText read(File& file) const;
  void search(File& file, SourceText source, Load load) const;
  void index(File& file);
  void unindex(File& file);
  [[nodiscard]] const SourceFile* source_of_included(const std::string& real_path);

  const Sources& sources_;
  const Workers& workers_;
  Shortcuts shortcuts_;
  WordSet sdk_names_;  // its crate's, and those of described wrappers
  WordSet wanted_;
  WordSet sought_;  // those, `as`, and the names of crates
  llvm::DenseSet<const Package*> needed_;
  std::set<std::string, std::less<>> procedural_folders_;
  llvm::StringMap<const SourceFile*> others_;  // by real path
  std::deque<SourceFile> included_;
  std::map<std::string, File> files_;
  std::map<const char*, File*> by_address_;
  size_t byte_count_ = 0;
};

}  // namespace assertcat::rust

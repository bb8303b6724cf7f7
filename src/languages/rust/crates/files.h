// The source files, as tokens. Only packages that can reach the SDK, and those that they use, are
// lexed; every other file costs one byte search.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/DenseSet.h>

#include "languages/rust/cargo/packages.h"
#include "languages/rust/syntax/outline.h"
#include "source/line_index.h"

namespace assertcat::rust {

struct File {
  std::string real_path;
  const SourceFile* source = nullptr;  // null if it lies outside what is scanned
  Package* package = nullptr;
  std::string text;
  Lexed lexed;  // its tokens have gone into the outline
  Outline outline;
  size_t token_count = 0;
  std::string read_error;
  bool is_loaded = false;
  bool names_sdk = false;
  bool is_in_crate = false;
  std::optional<LineIndex> lines;

  [[nodiscard]] Location location_of(StringRef span);
};

class Files {
 public:
  Files(const Sources& sources, Packages& packages, const Workers& workers);

  // Null stands for the files with no Cargo.toml.
  [[nodiscard]] bool matters(const Package* package) const { return needed_.contains(package); }
  [[nodiscard]] std::map<std::string, File>& all() { return files_; }
  [[nodiscard]] auto under(const std::string& folder) {
    const std::string start = folder.ends_with('/') ? folder : folder + '/';
    return llvm::make_range(files_.lower_bound(start), files_.lower_bound(start + '\xff'));
  }
  [[nodiscard]] size_t token_count() const { return token_count_; }

  // Null if there is no such file.
  File* open(const std::string& path);
  [[nodiscard]] File& holding(const char* place) const;

 private:
  void find_needed(Packages& packages);
  [[nodiscard]] std::string read(File& file) const;
  void index(File& file);
  [[nodiscard]] const SourceFile* source_of_included(const std::string& real_path);

  const Sources& sources_;
  llvm::DenseSet<const Package*> needed_;
  std::deque<SourceFile> included_;
  std::map<std::string, File> files_;
  std::map<const char*, File*> by_address_;
  size_t token_count_ = 0;
};

}  // namespace assertcat::rust

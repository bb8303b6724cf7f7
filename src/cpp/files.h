// Every file that the scan has met, once each, and the folders in which headers are looked for.
// Any thread may call.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/StringMap.h>

#include "cpp/cpp.h"
#include "cpp/outline.h"
#include "fs/path.h"
#include "model/catalog.h"

namespace assertcat::cpp {

struct File;
struct Folder;

// The files whose directives may change what some words expand to.
struct Needs {
  std::vector<const File*> files;
  std::vector<std::vector<const File*>> rivals;  // each group defines one name, so order counts
};

struct File {
  size_t id = 0;  // depends on timing, so it must order nothing
  std::string real_path;
  std::string path;           // as reported
  bool in_catalog = false;    // the walk selected it
  bool is_source = false;     // not a header or a fragment
  bool excluded = false;      // by the user; its macros still count
  bool special = false;       // a device or a pipe
  std::string_view built_in;  // its text, if we carry it

  // Set by survey():
  bool surveyed = false;
  bool is_sdk = false;
  bool names_sdk = false;
  bool reaches_sdk = false;  // through includes, whatever the conditions
  bool system = false;
  bool hazardous = false;  // it includes itself, a special file, or what a macro names
  uint64_t hash = 0;
  std::vector<File*> includes;  // all that it may, with any flags

  // Set by Project:
  bool examined = false;  // Clang must see its code, not only its directives
  bool nests = false;     // it includes a file that may assert between braces, or is included so
  bool gates_includes = false;  // its conditions decide which of the project's files are included
  std::string excerpt;
  std::vector<File*> leading_includes;  // before all of its code and conditions
  Needs code_needs;                     // of its excerpt
  Needs test_needs;                     // of its conditions

 private:
  friend class Files;
  mutable std::once_flag outlined_;
  mutable std::unique_ptr<Outline> outline_;
  mutable std::atomic<Folder*> folder_ = nullptr;
};

struct Folder {
  std::string real_path;

 private:
  friend class Files;
  struct Entry {
    FileType type = FileType::kRegular;
    std::atomic<Folder*> folder = nullptr;
    std::atomic<File*> file = nullptr;
  };
  std::once_flag listed_;
  // Above the catalog, a folder such as a home may only be passed, so names are looked up singly.
  bool unlistable_ = false;
  llvm::StringMap<Entry> entries_;
};

// With LF line ends and no BOM.
struct SourceText {
  std::string text;
  std::string problem;  // why a compiler could not read it; `text` is then our best reading
};

class Files {
 public:
  Files(const FileSystem& tree, std::span<const SourceFile> sources, const Options& options);

  [[nodiscard]] const FileSystem& tree() const { return tree_; }
  [[nodiscard]] const std::string& catalog() const { return options_.catalog; }
  // In the walk's order.
  [[nodiscard]] std::span<File* const> sources() const { return sources_; }
  [[nodiscard]] std::span<File* const> sources_named(std::string_view name) const;
  // The real paths of all files of this name that the walk passed, C++ or not.
  [[nodiscard]] std::vector<std::string_view> walked_named(std::string_view name) const;
  // A command compiles it as C++, whatever its name. For one thread.
  void make_source(File& file);
  // Stands for the SDK's header, wherever it is and even if it is nowhere.
  [[nodiscard]] File& sdk() { return *sdk_; }
  // Clang's own headers, such as stddef.h.
  [[nodiscard]] Folder& built_in_folder() { return built_in_folder_; }
  // Above every File::id so far.
  [[nodiscard]] size_t count() const;

  // These follow links, and give null where there is no such thing.
  [[nodiscard]] File* file_at(std::string_view path);
  [[nodiscard]] File* file_in(Folder& folder, std::string_view name);
  [[nodiscard]] Folder* folder_at(std::string_view path);
  [[nodiscard]] Folder* folder_of(const File& file);

  [[nodiscard]] std::vector<DirectoryEntry> list(std::string_view folder);

  [[nodiscard]] std::string reported_path(const std::string& real_path) const;
  // For what may exist, yet cannot be read. The functions here note their own failures.
  void note_unreadable(std::string path, std::string cause) const;
  [[nodiscard]] std::vector<Observation> unreadable() const;

  // Not kept: each call reads the file.
  [[nodiscard]] SourceText read(const File& file) const;
  [[nodiscard]] const Outline& outline(const File& file) const;

 private:
  File& add(const std::string& real_path, FileType type);
  [[nodiscard]] bool is_excluded(std::string_view reported) const;
  [[nodiscard]] std::optional<Resolved> look_up(std::string_view path) const;
  Folder::Entry* entry_in(Folder& folder, std::string_view name);

  const FileSystem& tree_;
  const Options& options_;
  std::vector<File*> sources_;
  llvm::StringMap<std::vector<File*>> sources_by_name_;
  llvm::StringMap<std::vector<const SourceFile*>> others_by_name_;
  llvm::StringMap<std::string> reported_folders_;
  File* sdk_;
  Folder built_in_folder_;

  mutable std::mutex mutex_;
  std::deque<File> files_;
  std::deque<Folder> folders_;
  llvm::StringMap<File*> files_by_path_;
  llvm::StringMap<Folder*> folders_by_path_;

  mutable std::mutex unreadable_mutex_;
  mutable std::set<Observation> unreadable_;
};

// False where a look-up failed only because nothing is there.
[[nodiscard]] bool may_exist_despite(std::error_code error);

// False for headers and fragments.
[[nodiscard]] bool is_unit_name(std::string_view path);

}  // namespace assertcat::cpp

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

#include "languages/cpp/cpp.h"
#include "languages/cpp/text/outline.h"
#include "languages/cpp/text/sdk_names.h"
#include "model/catalog.h"
#include "source/source_text.h"
#include "trees/path.h"

namespace assertcat::cpp {

struct File;
struct Folder;

// What a file is, whatever it holds. Later stages keep what they learn in a FileTable.
struct File {
  size_t id = 0;  // depends on timing, so it must order nothing
  std::string real_path;
  std::string path;           // as reported
  bool in_catalog = false;    // the walk selected it
  bool is_source = false;     // not a header or a fragment
  bool excluded = false;      // by the user; its macros still count
  bool special = false;       // a device or a pipe
  std::string_view built_in;  // its text, if we carry it

 private:
  friend class Files;
  mutable std::once_flag outlined_;
  mutable std::unique_ptr<Outline> outline_;
  mutable std::atomic<Folder*> folder_ = nullptr;
};

// A row for each file. One that the stage never met has the default.
template <class Row>
class FileTable {
 public:
  const Row& operator[](const File& file) const {
    return file.id < rows_.size() ? rows_[file.id] : default_;
  }

  // Threads may edit different rows, once grow() has made them.
  Row& edit(const File& file) { return rows_.at(file.id); }
  void grow(size_t count) { rows_.resize(count); }

 private:
  std::vector<Row> rows_;
  Row default_;
};

struct Folder {
  std::string real_path;

 private:
  friend class Files;
  struct Entry {
    FileType type = FileType::kRegular;
    std::atomic<Folder*> folder = nullptr;
    std::atomic<const File*> file = nullptr;
  };
  std::once_flag listed_;
  // Above the catalog, a folder such as a home may only be passed, so names are looked up singly.
  bool unlistable_ = false;
  llvm::StringMap<Entry> entries_;
};

// Those of units come first.
inline constexpr std::string_view kEndings =
    ".C .cc .cpp .cxx .c++ .cp .cppm .ixx .h .hh .hpp .hxx .h++ .ipp .inc .inl .tpp .tcc .txx";
inline constexpr std::string_view kCEnding = ".c";

class Files {
 public:
  // The first look-up of a file decides whether it is a source.
  enum class Compiled { kByItsName, kAsUnit };

  explicit Files(const Sources& sources);

  [[nodiscard]] const FileSystem& tree() const { return tree_; }
  [[nodiscard]] const std::string& catalog() const { return given_.catalog; }
  // In the walk's order.
  [[nodiscard]] std::span<const File* const> sources() const { return sources_; }
  // In path order.
  [[nodiscard]] std::span<const File* const> sources_named(std::string_view name) const;
  // The real paths of all files of this name that the walk passed, C++ or not.
  [[nodiscard]] std::vector<std::string_view> walked_named(std::string_view name) const;
  // Stands for that SDK's header, wherever it is and even if it is nowhere.
  [[nodiscard]] const File& sdk(Sdk which) const { return which == Sdk::kC ? *c_sdk_ : *cpp_sdk_; }
  // Clang's own headers, such as stddef.h.
  [[nodiscard]] Folder& built_in_folder() { return built_in_folder_; }
  [[nodiscard]] std::span<const File* const> built_in_headers() const { return built_in_headers_; }
  // Above every File::id so far.
  [[nodiscard]] size_t count() const;

  // These follow links, and give null where there is no such thing.
  [[nodiscard]] const File* file_at(std::string_view path,
                                    Compiled compiled = Compiled::kByItsName);
  [[nodiscard]] const File* file_in(Folder& folder, std::string_view name);
  [[nodiscard]] Folder* folder_at(std::string_view path);
  [[nodiscard]] Folder* folder_of(const File& file);

  // Each name with which a path given to file_in() may start. Nothing if they cannot be listed.
  [[nodiscard]] std::optional<std::vector<std::string_view>> names_in(Folder& folder);
  [[nodiscard]] std::vector<DirectoryEntry> list(std::string_view folder);

  [[nodiscard]] std::string reported_path(const std::string& real_path) const;
  // For what may exist, yet cannot be read. The functions here note their own failures.
  void note_unreadable(std::string path, std::string cause) const;
  [[nodiscard]] std::vector<Observation> unreadable() const;

  // Not kept: each call reads the file.
  [[nodiscard]] SourceText read(const File& file) const;
  [[nodiscard]] const Outline& outline(const File& file) const;

 private:
  File& add(const std::string& real_path, FileType type, Compiled compiled = Compiled::kByItsName);
  [[nodiscard]] bool is_excluded(std::string_view reported) const;
  [[nodiscard]] std::optional<Resolved> look_up(std::string_view path) const;
  Folder::Entry* entry_in(Folder& folder, std::string_view name);

  const FileSystem& tree_;
  const Sources& given_;
  std::vector<const File*> sources_;
  llvm::StringMap<std::vector<const File*>> sources_by_name_;
  llvm::StringMap<std::vector<const SourceFile*>> others_by_name_;
  llvm::StringMap<std::string> reported_folders_;
  const File* cpp_sdk_;
  const File* c_sdk_;
  Folder built_in_folder_;
  std::vector<const File*> built_in_headers_;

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
[[nodiscard]] bool is_c_name(std::string_view path);
[[nodiscard]] bool is_unit_name(std::string_view path);
[[nodiscard]] bool is_database(const SourceFile& file);
[[nodiscard]] bool has_compile_commands(const Sources& sources);

}  // namespace assertcat::cpp

#include "languages/cpp/files/files.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include <llvm/ADT/StringExtras.h>

#include "languages/cpp/bounds.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::cpp {
namespace {

struct BuiltInHeader {
  std::string_view name;
  std::string_view text;
};

constexpr auto kBuiltInHeaders = std::to_array<BuiltInHeader>({
#include "built_in_headers.inc"
});

}  // namespace

Files::Files(const Sources& sources) : tree_(sources.files), given_(sources) {
  // A command may make one of those C++.
  for (const SourceFile& other :
       has_compile_commands(sources) ? sources.others : std::span<const SourceFile>()) {
    others_by_name_[file_name_of(other.path)].push_back(&other);
  }
  for (const SourceFile& source : sources.own) {
    File& file = files_.emplace_back();
    file.id = files_.size() - 1;
    file.real_path = source.real_path;
    file.path = source.path;
    file.in_catalog = true;
    file.is_source = is_unit_name(source.path);
    files_by_path_[source.real_path] = &file;
    sources_.push_back(&file);
    sources_by_name_[file_name_of(source.path)].push_back(&file);
    if (file_name_of(source.path) == file_name_of(source.real_path) &&
        source.real_path != catalog()) {
      reported_folders_.try_emplace(parent_of(source.real_path), parent_of(source.path));
    }
  }
  for (auto& entry : sources_by_name_) {
    std::ranges::sort(entry.second, {},
                      [](const File* file) { return std::tie(file->path, file->real_path); });
  }
  cpp_sdk_ = &add("<antithesis_sdk.h>", FileType::kRegular);
  c_sdk_ = &add("<antithesis_sdk_c.h>", FileType::kRegular);
  std::call_once(built_in_folder_.listed_, [&] {
    for (const BuiltInHeader& header : kBuiltInHeaders) {
      File& file = add(join_path("<built-in>", header.name), FileType::kRegular);
      file.built_in = header.text;
      built_in_headers_.push_back(&file);
      built_in_folder_.entries_[header.name].file = &file;
    }
  });
}

std::span<const File* const> Files::sources_named(std::string_view name) const {
  const auto found = sources_by_name_.find(name);
  if (found == sources_by_name_.end()) return {};
  return found->second;
}

std::vector<std::string_view> Files::walked_named(std::string_view name) const {
  std::vector<std::string_view> paths;
  for (const File* source : sources_named(name)) paths.push_back(source->real_path);
  for (const SourceFile* other : others_by_name_.lookup(name)) paths.push_back(other->real_path);
  return paths;
}

size_t Files::count() const {
  const std::lock_guard lock(mutex_);
  return files_.size();
}

// The walk passes over files such as errors.def, which may still lie below one of its links.
std::string Files::reported_path(const std::string& real_path) const {
  for (std::string_view folder = parent_of(real_path); folder.size() > 1;
       folder = parent_of(folder)) {
    const std::string_view below = std::string_view(real_path).substr(folder.size() + 1);
    if (const auto found = reported_folders_.find(folder); found != reported_folders_.end()) {
      return join_path(found->second, below);
    }
    if (folder == catalog()) return std::string(below);
  }
  return real_path;
}

bool Files::is_excluded(std::string_view reported) const {
  if (!given_.is_excluded) return false;
  for (std::string_view path = reported; !path.empty() && path != "/"; path = parent_of(path)) {
    if (!given_.is_excluded(path)) continue;
    // A folder above the catalog's own files may have any name.
    return std::ranges::none_of(
        sources_, [&](const File* source) { return is_within(source->real_path, path); });
  }
  return false;
}

void Files::note_unreadable(std::string path, std::string cause) const {
  if (is_excluded(path)) return;
  const std::lock_guard lock(unreadable_mutex_);
  unreadable_.insert({{.file = std::move(path)}, Observation::Type::kUnreadable, std::move(cause)});
}

std::vector<Observation> Files::unreadable() const {
  const std::lock_guard lock(unreadable_mutex_);
  return {unreadable_.begin(), unreadable_.end()};
}

std::optional<Resolved> Files::look_up(std::string_view path) const {
  ErrorOr<Resolved> found = resolve(tree_, path);
  if (found) return std::move(*found);
  if (may_exist_despite(found.getError()))
    note_unreadable(reported_path(std::string(path)), found.getError().message());
  return std::nullopt;
}

std::vector<DirectoryEntry> Files::list(std::string_view folder) {
  const Folder* real = folder_at(folder);
  if (real == nullptr) return {};
  ErrorOr<std::vector<DirectoryEntry>> entries = tree_.list(real->real_path);
  if (entries) return std::move(*entries);
  note_unreadable(reported_path(real->real_path), entries.getError().message());
  return {};
}

File& Files::add(const std::string& real_path, FileType type, Compiled compiled) {
  const std::lock_guard lock(mutex_);
  File*& file = files_by_path_[real_path];
  if (file == nullptr) {
    file = &files_.emplace_back();
    file->id = files_.size() - 1;
    file->real_path = real_path;
    file->path = reported_path(real_path);
    file->is_source = compiled == Compiled::kAsUnit || is_unit_name(real_path);
    file->excluded = is_excluded(file->path);
    for (const SourceFile* other : others_by_name_.lookup(file_name_of(real_path))) {
      if (compiled != Compiled::kAsUnit || other->real_path != real_path) continue;
      file->path = other->path;
      file->in_catalog = true;
    }
    file->special = type == FileType::kSpecial;
  }
  return *file;
}

const File* Files::file_at(std::string_view path, Compiled compiled) {
  const std::optional<Resolved> found = look_up(path);
  if (!found || found->status.type == FileType::kDirectory) return nullptr;
  return &add(found->path, found->status.type, compiled);
}

Folder* Files::folder_at(std::string_view path) {
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = folders_by_path_.try_emplace(path, nullptr);
  Folder*& folder = known->second;
  if (!is_new) return folder;
  const std::optional<Resolved> found = look_up(path);
  if (!found || found->status.type != FileType::kDirectory) return nullptr;
  Folder*& real = folders_by_path_[found->path];
  if (real == nullptr) {
    real = &folders_.emplace_back();
    real->real_path = found->path;
    real->unlistable_ = (found->status.permissions & S_IROTH) == 0 && found->path != catalog() &&
                        is_within(catalog(), found->path);
  }
  return folder = real;
}

Folder* Files::folder_of(const File& file) {
  if (!file.built_in.empty()) return &built_in_folder_;
  if (file.folder_ == nullptr) file.folder_ = folder_at(parent_of(file.real_path));
  return file.folder_;
}

Folder::Entry* Files::entry_in(Folder& folder, std::string_view name) {
  std::call_once(folder.listed_, [&] {
    if (folder.unlistable_) return;
    for (const DirectoryEntry& entry : list(folder.real_path))
      folder.entries_[entry.name].type = entry.type;
    folder.entries_["."].type = folder.entries_[".."].type = FileType::kDirectory;
  });
  const auto found = folder.entries_.find(name);
  return found != folder.entries_.end() ? &found->second : nullptr;
}

std::optional<std::vector<std::string_view>> Files::names_in(Folder& folder) {
  if (entry_in(folder, ".") == nullptr) return std::nullopt;
  const auto names = folder.entries_.keys();
  return std::vector<std::string_view>(names.begin(), names.end());
}

const File* Files::file_in(Folder& folder, std::string_view name) {
  if (name.starts_with('/')) return file_at(name);
  Folder* at = &folder;
  const auto unlisted = [&] {
    return at->unlistable_ ? file_at(join_path(at->real_path, name)) : nullptr;
  };
  for (size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
    const std::string_view step = name.substr(0, slash);
    Folder::Entry* entry = entry_in(*at, step.empty() ? "." : step);
    if (entry == nullptr) return unlisted();
    if (entry->type == FileType::kRegular) return nullptr;
    name.remove_prefix(slash + 1);
    if (entry->folder == nullptr) entry->folder = folder_at(join_path(at->real_path, step));
    at = entry->folder;
    if (at == nullptr) return nullptr;
  }
  Folder::Entry* entry = entry_in(*at, name);
  if (entry == nullptr) return unlisted();
  if (entry->type == FileType::kDirectory) return nullptr;
  if (entry->file == nullptr) {
    const std::string path = join_path(at->real_path, name);
    entry->file = entry->type == FileType::kSymlink ? file_at(path) : &add(path, entry->type);
  }
  return entry->file;
}

SourceText Files::read(const File& file) const {
  if (!file.built_in.empty() || &file == cpp_sdk_ || &file == c_sdk_)
    return {std::string(file.built_in)};
  if (file.special) return {.error = "it is a device, a pipe or a socket"};
  ErrorOr<std::string> bytes = tree_.read(file.real_path, kMaxFileBytes);
  if (!bytes) {
    note_unreadable(file.path, describe_read_error(bytes.getError(), kMaxFileBytes));
    return {};
  }
  SourceText source = normalize_source(std::move(*bytes));
  if (source.was_utf16)
    source.error = "it is saved as UTF-16, which Clang does not read: save it as UTF-8";
  return source;
}

const Outline& Files::outline(const File& file) const {
  std::call_once(file.outlined_,
                 [&] { file.outline_ = std::make_unique<Outline>(read(file).text); });
  return *file.outline_;
}

bool may_exist_despite(std::error_code error) {
  return !means_absent(error) && error != std::errc::filename_too_long;
}

bool is_c_name(std::string_view path) { return extension_of(path) == kCEnding; }

bool is_unit_name(std::string_view path) {
  if (is_c_name(path)) return true;
  const llvm::StringRef ending = extension_of(path);
  const std::string lower = ending.lower();
  return llvm::any_of(llvm::split(kEndings.substr(0, kEndings.find(" .h ")), ' '),
                      [&](llvm::StringRef each) { return each == ending || each == lower; });
}

bool is_database(const SourceFile& file) {
  return file_name_of(file.path) == "compile_commands.json";
}

bool has_compile_commands(const Sources& sources) {
  return !sources.build.compile_commands.empty() ||
         std::ranges::any_of(sources.others, is_database);
}

}  // namespace assertcat::cpp

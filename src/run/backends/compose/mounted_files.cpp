#include "run/backends/compose/mounted_files.h"

#include <filesystem>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "report/log/run_record.h"
#include "trees/path.h"

namespace assertcat::run::compose {

MountedFiles::MountedFiles(std::shared_ptr<const FileSystem> image, std::span<const Mount> binds)
    : image_(std::move(image)) {
  // Outer ones first, as the engine mounts them.
  Sources given;
  for (const Mount& bind : binds) {
    const std::string target = (std::filesystem::path("/") / bind.target).lexically_normal();
    given[llvm::StringRef(target).rtrim('/').str()] = bind.source;
  }
  given.erase("");
  for (const auto& [target, source] : given) sources_.emplace(without_links(target), source);
}

std::string MountedFiles::without_links(const std::string& path) const {
  if (const ErrorOr<Resolved> found = resolve(*this, path)) return found->path;
  if (path == "/") return path;
  return join_path(without_links(std::string(parent_of(path))), file_name_of(path));
}

std::pair<const FileSystem&, std::string> MountedFiles::locate(const std::string& path) const {
  for (const auto& [target, source] : llvm::reverse(sources_)) {
    if (path == target) return {host_, source};
    if (is_within(path, target)) return {host_, join_path(source, path.substr(target.size() + 1))};
  }
  return {*image_, path};
}

// The engine makes the folders that a mount lacks.
bool MountedFiles::leads_to_mount(const std::string& path) const {
  return llvm::any_of(sources_, [&](const auto& mount) { return is_within(mount.first, path); });
}

ErrorOr<FileStatus> MountedFiles::status(const std::string& path) const {
  const auto [files, there] = locate(path);
  ErrorOr<FileStatus> found = files.status(there);
  if (found.getError() != std::errc::no_such_file_or_directory || !leads_to_mount(path)) {
    return found;
  }
  return FileStatus{.type = FileType::kDirectory, .permissions = 0755};
}

ErrorOr<std::string> MountedFiles::read_link(const std::string& path) const {
  const auto [files, there] = locate(path);
  return files.read_link(there);
}

ErrorOr<std::vector<DirectoryEntry>> MountedFiles::list(const std::string& path) const {
  const auto [files, there] = locate(path);
  ErrorOr<std::vector<DirectoryEntry>> entries = files.list(there);
  if (entries.getError() == std::errc::no_such_file_or_directory && leads_to_mount(path)) {
    entries = std::vector<DirectoryEntry>();
  }
  if (!entries) return entries;
  // A run folder may hold copies of the very files that are mounted.
  std::erase_if(*entries, [&](const DirectoryEntry& entry) {
    return &files == &host_ && entry.type == FileType::kDirectory &&
           host_.status(join_path(join_path(there, entry.name), report::kRunFile));
  });
  for (const auto& [target, source] : sources_) {
    if (target == path || !is_within(target, path)) continue;
    const std::string name =
        llvm::StringRef(target).substr(path.size()).ltrim('/').split('/').first.str();
    std::erase_if(*entries, [&](const DirectoryEntry& entry) { return entry.name == name; });
    const ErrorOr<FileStatus> found = status(join_path(path, name));
    entries->push_back({name, found ? found->type : FileType::kDirectory});
  }
  return entries;
}

ErrorOr<std::string> MountedFiles::read(const std::string& path, uint64_t limit) const {
  const auto [files, there] = locate(path);
  return files.read(there, limit);
}

ErrorOr<std::string> MountedFiles::read_head(const std::string& path, size_t count) const {
  const auto [files, there] = locate(path);
  return files.read_head(there, count);
}

MountedFiles::Sources MountedFiles::mounts_seen_from(
    std::span<const std::string_view> folders) const {
  Sources seen;
  std::set<std::string> visited;
  std::vector<std::string> pending(folders.begin(), folders.end());
  while (!pending.empty() && seen.size() < sources_.size()) {
    const ErrorOr<Resolved> found = resolve(*this, pending.back());
    pending.pop_back();
    if (!found || !visited.insert(found->path).second) continue;
    for (const auto& mount : sources_) {
      if (is_within(found->path, mount.first) || is_within(mount.first, found->path)) {
        seen.insert(mount);
      }
    }
    const ErrorOr<std::vector<DirectoryEntry>> entries = list(found->path);
    if (!entries) continue;
    for (const DirectoryEntry& entry : *entries) {
      if (entry.type != FileType::kRegular) pending.push_back(join_path(found->path, entry.name));
    }
  }
  return seen;
}

}  // namespace assertcat::run::compose

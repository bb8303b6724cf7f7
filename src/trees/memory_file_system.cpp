#include "trees/memory_file_system.h"

#include "trees/path.h"

namespace assertcat {

MemoryFileSystem::MemoryFileSystem() { add_directory("/"); }

void MemoryFileSystem::add_file(const std::string& path, std::string bytes, uint32_t permissions) {
  add(path, FileType::kRegular, permissions, std::move(bytes));
}

void MemoryFileSystem::add_link(const std::string& path, std::string target) {
  add(path, FileType::kSymlink, 0777, std::move(target));
}

void MemoryFileSystem::add_directory(const std::string& path) {
  if (!nodes_.contains(path)) add(path, FileType::kDirectory, 0755, "");
}

void MemoryFileSystem::add(const std::string& path, FileType type, uint32_t permissions,
                           std::string bytes) {
  const FileStatus status{.type = type, .permissions = permissions, .size = bytes.size()};
  nodes_[path] = {status, std::move(bytes)};
  add_directory(std::string(parent_of(path)));
}

auto MemoryFileSystem::find(const std::string& path, FileType type) const -> ErrorOr<const Node&> {
  const auto node = nodes_.find(path);
  if (node == nodes_.end()) return std::errc::no_such_file_or_directory;
  if (node->second.status.type != type) return std::errc::invalid_argument;
  return node->second;
}

ErrorOr<FileStatus> MemoryFileSystem::status(const std::string& path) const {
  const auto node = nodes_.find(path);
  if (node == nodes_.end()) return std::errc::no_such_file_or_directory;
  return node->second.status;
}

ErrorOr<std::string> MemoryFileSystem::read_link(const std::string& path) const {
  const auto node = find(path, FileType::kSymlink);
  if (!node) return node.getError();
  return node->bytes;
}

ErrorOr<std::vector<DirectoryEntry>> MemoryFileSystem::list(const std::string& path) const {
  if (const auto folder = find(path, FileType::kDirectory); !folder) return folder.getError();
  std::vector<DirectoryEntry> entries;
  const std::string prefix = join_path(path, "");
  for (auto node = nodes_.upper_bound(prefix);
       node != nodes_.end() && node->first.starts_with(prefix); ++node) {
    if (parent_of(node->first) != path) continue;
    entries.push_back({std::string(file_name_of(node->first)), node->second.status.type});
  }
  return entries;
}

ErrorOr<std::string> MemoryFileSystem::read(const std::string& path, uint64_t limit) const {
  const auto node = find(path, FileType::kRegular);
  if (!node) return node.getError();
  if (node->bytes.size() > limit) return std::errc::file_too_large;
  return node->bytes;
}

ErrorOr<std::string> MemoryFileSystem::read_head(const std::string& path, size_t count) const {
  const auto node = find(path, FileType::kRegular);
  if (!node) return node.getError();
  return node->bytes.substr(0, count);
}

}  // namespace assertcat

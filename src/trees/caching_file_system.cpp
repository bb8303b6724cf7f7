#include "trees/caching_file_system.h"

namespace assertcat {

ErrorOr<FileStatus> CachingFileSystem::status(const std::string& path) const {
  const uint32_t hash = llvm::StringMap<FileStatus>::hash(path);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = folders_.find(path, hash); known != folders_.end()) return known->second;
  }
  ErrorOr<FileStatus> status = ForwardingFileSystem::status(path);
  if (status && status->type == FileType::kDirectory) {
    const std::scoped_lock lock(mutex_);
    folders_.try_emplace_with_hash(path, hash, *status);
  }
  return status;
}

ErrorOr<std::string> CachingFileSystem::read_head(const std::string& path, size_t count) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = heads_.find(path); known != heads_.end())
      return known->second.substr(0, count);
  }
  ErrorOr<std::string> head = ForwardingFileSystem::read_head(path, count);
  if (head && count == kMaxHeadBytes) {
    const std::scoped_lock lock(mutex_);
    heads_.try_emplace(path, *head);
  }
  return head;
}

}  // namespace assertcat

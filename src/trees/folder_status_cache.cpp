#include "trees/folder_status_cache.h"

namespace assertcat {

ErrorOr<FileStatus> FolderStatusCache::status(const std::string& path) const {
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

}  // namespace assertcat

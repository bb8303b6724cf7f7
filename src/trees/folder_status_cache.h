// resolve() asks about every folder above a file, which was 7% of the audit of etcd.
#pragma once

#include <mutex>

#include <llvm/ADT/StringMap.h>

#include "trees/forwarding_file_system.h"

namespace assertcat {

class FolderStatusCache : public ForwardingFileSystem {
 public:
  using ForwardingFileSystem::ForwardingFileSystem;

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;

 private:
  mutable llvm::StringMap<FileStatus> folders_;
  mutable std::mutex mutex_;
};

}  // namespace assertcat

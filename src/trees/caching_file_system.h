// Keeps the small answers that are asked for again: the status of each folder, which resolve()
// needs for every file below it (7% of the audit of etcd), and the start of a file, which every
// walk reads. Whole files are not kept, as new memory costs more than a second read.
#pragma once

#include <mutex>

#include <llvm/ADT/StringMap.h>

#include "trees/forwarding_file_system.h"

namespace assertcat {

class CachingFileSystem : public ForwardingFileSystem {
 public:
  using ForwardingFileSystem::ForwardingFileSystem;

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;

 private:
  mutable llvm::StringMap<FileStatus> folders_;
  mutable llvm::StringMap<std::string> heads_;  // of kMaxHeadBytes
  mutable std::mutex mutex_;
};

}  // namespace assertcat

#pragma once

#include "trees/file_system.h"

namespace assertcat {

// The base of a view of another tree, which overrides only what it changes.
class ForwardingFileSystem : public FileSystem {
 public:
  explicit ForwardingFileSystem(const FileSystem& files) : files_(files) {}

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override {
    return files_.status(path);
  }
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override {
    return files_.read_link(path);
  }
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override {
    return files_.list(path);
  }
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override {
    return files_.read(path, limit);
  }
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override {
    return files_.read_head(path, count);
  }

 private:
  const FileSystem& files_;
};

}  // namespace assertcat

#pragma once

#include <map>
#include <string>

#include "trees/file_system.h"

namespace assertcat {

// A tree that is built by hand, for tests and fuzzers. Adding a file makes the folders above it.
class MemoryFileSystem : public FileSystem {
 public:
  MemoryFileSystem();

  void add_file(const std::string& path, std::string bytes, uint32_t permissions = 0644);
  void add_link(const std::string& path, std::string target);
  void add_directory(const std::string& path);

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;

 private:
  struct Node {
    FileStatus status;
    std::string bytes;
  };

  void add(const std::string& path, FileType type, uint32_t permissions, std::string bytes);
  [[nodiscard]] ErrorOr<const Node&> find(const std::string& path, FileType type) const;

  std::map<std::string, Node> nodes_;
};

}  // namespace assertcat

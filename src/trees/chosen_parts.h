// A tree in which one folder lists only the way to some paths, so that a walk finds no others.
#pragma once

#include <set>
#include <string>

#include "trees/file_system.h"

namespace assertcat {

class ChosenParts : public FileSystem {
 public:
  // All paths are real. With no parts, nothing is hidden.
  ChosenParts(const FileSystem& files, std::string folder,
              const std::set<std::string, std::less<>>& parts)
      : files_(files), folder_(std::move(folder)), parts_(parts) {}

  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override {
    return files_.status(path);
  }
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override {
    return files_.read_link(path);
  }
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override {
    return files_.read(path, limit);
  }
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override {
    return files_.read_head(path, count);
  }

 private:
  [[nodiscard]] bool lies_above_a_part(const std::string& path) const;

  const FileSystem& files_;
  std::string folder_;
  const std::set<std::string, std::less<>>& parts_;
};

}  // namespace assertcat

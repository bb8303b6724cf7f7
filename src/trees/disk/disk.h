#pragma once

#include <string>

#include "trees/descriptor.h"
#include "trees/file_system.h"
#include "trees/range_reader.h"

namespace assertcat {

// The files below a folder of the host, which stands for "/".
class Disk : public FileSystem, public RangeReader {
 public:
  // Throws Error if `root` is no folder.
  explicit Disk(const std::string& root = "/");

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;
  [[nodiscard]] ErrorOr<std::string> read_range(const std::string& path, uint64_t offset,
                                                uint64_t count) const override;

 private:
  [[nodiscard]] Descriptor open(const std::string& path, int flags) const;

  Descriptor root_;
};

// Reads a file that the user named on the host, following its links. Throws Error.
[[nodiscard]] std::string read_host_file(const std::string& path);

}  // namespace assertcat

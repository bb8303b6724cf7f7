// Everything that is scanned is read through this interface: the disk, a folder that stands for a
// root, an image, or memory. LLVM's own cannot see links.
//
// Paths are absolute inside the tree, and no operation follows a link: use resolve() first. That
// keeps every read inside the tree, whatever its links say. Any thread may call.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/Support/ErrorOr.h>

namespace assertcat {

using llvm::ErrorOr;

enum class FileType : uint8_t { kRegular, kDirectory, kSymlink, kSpecial };

struct FileStatus {
  FileType type = FileType::kRegular;
  uint32_t permissions = 0644;
  uint32_t owner = 0;
  uint32_t group = 0;
  uint64_t size = 0;
};

struct DirectoryEntry {
  std::string name;
  FileType type;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  [[nodiscard]] virtual ErrorOr<FileStatus> status(const std::string& path) const = 0;
  [[nodiscard]] virtual ErrorOr<std::string> read_link(const std::string& path) const = 0;
  // In no particular order, without "." and "..".
  [[nodiscard]] virtual ErrorOr<std::vector<DirectoryEntry>> list(
      const std::string& path) const = 0;
  // Gives errc::file_too_large, without reading, for a file of more than `limit` bytes.
  [[nodiscard]] virtual ErrorOr<std::string> read(const std::string& path,
                                                  uint64_t limit) const = 0;
  // The first `count` bytes, or all of a shorter file. `count` is at most kMaxHeadBytes.
  [[nodiscard]] virtual ErrorOr<std::string> read_head(const std::string& path,
                                                       size_t count) const = 0;

  // As much of a script's first line as Linux reads.
  static constexpr size_t kMaxHeadBytes = 256;
};

// Says why FileSystem::read() failed, naming the limit if that was the cause.
[[nodiscard]] std::string describe_read_error(std::error_code error, uint64_t limit);

}  // namespace assertcat

#include "trees/disk/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <memory>

#include <climits>
#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>

#include "support/error.h"
#include "trees/path.h"

namespace assertcat {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

const char* below_root(const std::string& path) { return path.size() > 1 ? path.c_str() + 1 : "."; }

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::kRegular;
  if (S_ISDIR(mode)) return FileType::kDirectory;
  return S_ISLNK(mode) ? FileType::kSymlink : FileType::kSpecial;
}

ErrorOr<std::string> read_up_to(const Descriptor& file, size_t count) {
  std::string bytes(count, '\0');
  size_t filled = 0;
  while (filled < count) {
    const ssize_t got = read(file.get(), bytes.data() + filled, count - filled);
    if (got < 0 && errno != EINTR) return last_error();
    if (got == 0) break;
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace

Disk::Disk(const std::string& root)
    : root_(::open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
  if (!root_) throw Error(fmt::format("cannot open the root {}: {}", root, last_error().message()));
}

Descriptor Disk::open(const std::string& path, int flags) const {
  // O_NONBLOCK: a file that became a pipe since it was listed must not hang the scan.
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
  return Descriptor(openat(root_.get(), below_root(path), flags | kFlags));
}

ErrorOr<FileStatus> Disk::status(const std::string& path) const {
  struct stat info{};
  if (fstatat(root_.get(), below_root(path), &info, AT_SYMLINK_NOFOLLOW) != 0) return last_error();
  return FileStatus{type_of(info.st_mode), info.st_mode & ALLPERMS, info.st_uid, info.st_gid,
                    static_cast<uint64_t>(info.st_size)};
}

ErrorOr<std::string> Disk::read_link(const std::string& path) const {
  std::array<char, PATH_MAX> target;
  const ssize_t length = readlinkat(root_.get(), below_root(path), target.data(), target.size());
  if (length < 0) return last_error();
  return std::string(target.data(), length);
}

ErrorOr<std::vector<DirectoryEntry>> Disk::list(const std::string& path) const {
  Descriptor opened = open(path, O_DIRECTORY);
  if (!opened) return last_error();
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(fdopendir(opened.get()), closedir);
  if (!folder) return last_error();
  opened.release();
  std::vector<DirectoryEntry> entries;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    FileType type = type_of(DTTOIF(entry->d_type));
    if (entry->d_type == DT_UNKNOWN) {
      const ErrorOr<FileStatus> info = status(join_path(path, name));
      if (!info) return info.getError();
      type = info->type;
    }
    entries.push_back({std::string(name), type});
  }
  if (errno != 0) return last_error();
  return entries;
}

ErrorOr<std::string> Disk::read(const std::string& path, uint64_t limit) const {
  const Descriptor file = open(path, 0);
  struct stat info{};
  if (!file || fstat(file.get(), &info) != 0) return last_error();
  if (S_ISDIR(info.st_mode)) return std::errc::is_a_directory;
  if (!S_ISREG(info.st_mode)) return std::errc::not_supported;
  if (static_cast<uint64_t>(info.st_size) > limit) return std::errc::file_too_large;
  return read_up_to(file, info.st_size);
}

ErrorOr<std::string> Disk::read_head(const std::string& path, size_t count) const {
  const Descriptor file = open(path, 0);
  if (!file) return last_error();
  return read_up_to(file, count);
}

ErrorOr<std::string> Disk::read_range(const std::string& path, uint64_t offset,
                                      uint64_t count) const {
  const Descriptor file = open(path, 0);
  if (!file || lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0) return last_error();
  return read_up_to(file, count);
}

std::string read_host_file(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                                /*RequiresNullTerminator=*/false,
                                                /*IsVolatile=*/true);
  if (!file) throw Error(fmt::format("cannot read {}: {}", path, file.getError().message()));
  return (*file)->getBuffer().str();
}

}  // namespace assertcat

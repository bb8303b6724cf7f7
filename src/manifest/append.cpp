#include "manifest/append.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <climits>
#include <fmt/core.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include "support/error.h"
#include "trees/descriptor.h"
#include "trees/path.h"

namespace assertcat {
namespace {

constexpr int kPipePatienceMilliseconds = 2000;

// As a killed writer leaves it.
bool ends_in_torn_line(const std::string& path, const Descriptor& log, off_t size) {
  // `log` is open for writing only, which is what a pipe needs.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  char last = '\n';
  if (size == 0 || pread(file.get(), &last, 1, size - 1) != 1 || last == '\n') return false;
  // We may have seen half of a write that is under way. An empty one waits for it to end.
  return write(log.get(), "", 0) == 0 && lseek(file.get(), 0, SEEK_END) == size;
}

// As many whole lines as even a pipe takes in one piece, and at least one.
std::string_view first_batch(std::string_view lines) {
  const size_t end = lines.rfind('\n', PIPE_BUF - 1);
  return lines.substr(0, (end != std::string_view::npos ? end : lines.find('\n')) + 1);
}

// Gives the number of bytes written; if they are not all, errno says why.
size_t write_all(const Descriptor& log, std::string_view bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t written =
        llvm::sys::RetryAfterSignal(-1, ::write, log.get(), &bytes[done], bytes.size() - done);
    pollfd room{.fd = log.get(), .events = POLLOUT};
    if (written < 0 && (errno != EAGAIN || poll(&room, 1, kPipePatienceMilliseconds) <= 0)) break;
    if (written > 0) done += written;
  }
  return done;
}

// After a disk filled up in the middle of a batch, unless another process has written since.
void take_back(const Descriptor& log, off_t count) {
  struct stat info{};
  if (fstat(log.get(), &info) == 0 && lseek(log.get(), 0, SEEK_CUR) == info.st_size) {
    std::ignore = ftruncate(log.get(), info.st_size - count);
  }
}

}  // namespace

void append_lines(const std::string& path, std::string_view lines) {
  const auto failure = [&] {
    return Error(fmt::format("cannot write {}: {}", path, llvm::sys::StrError()));
  };
  // If this fails, so does opening, which names the cause.
  std::ignore = llvm::sys::fs::create_directories(parent_of(path), /*IgnoreExisting=*/true,
                                                  llvm::sys::fs::all_all);
  const Descriptor log(open(path.c_str(),
                            O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
                            DEFFILEMODE));
  struct stat info{};
  if (!log || fstat(log.get(), &info) != 0) throw failure();
  if (S_ISREG(info.st_mode) && ends_in_torn_line(path, log, info.st_size) &&
      write_all(log, "\n") == 0) {
    throw failure();
  }
  while (!lines.empty()) {
    const std::string_view batch = first_batch(lines);
    if (const size_t written = write_all(log, batch); written < batch.size()) {
      const int cause = errno;
      take_back(log, static_cast<off_t>(written));
      errno = cause;
      throw failure();
    }
    lines.remove_prefix(batch.size());
  }
}

}  // namespace assertcat

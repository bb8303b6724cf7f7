#include "run/system.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include <fmt/core.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include "support/error.h"

namespace assertcat::run {

void fail_to(std::string_view action) {
  throw Error(fmt::format("cannot {}: {}", action, llvm::sys::StrError()));
}

pid_t fork_child() {
  // It may have been inherited as ignored.
  signal(SIGCHLD, SIG_DFL);
  return checked(fork(), "start a process");
}

std::pair<Descriptor, Descriptor> message_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool send_message(const Descriptor& socket, std::string_view message, int flags) {
  return send(socket.get(), message.data(), message.size(), flags | MSG_NOSIGNAL) >= 0;
}

std::string receive_message(const Descriptor& socket) {
  std::array<char, 8192> buffer;
  const ssize_t size =
      llvm::sys::RetryAfterSignal(-1, recv, socket.get(), buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

bool is_readable(const Descriptor& descriptor) {
  pollfd watched{descriptor.get(), POLLIN};
  return poll(&watched, 1, 0) > 0;
}

std::pair<Descriptor, Descriptor> output_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  fchmod(ends[1], 0622);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor open_to_append(const std::string& path) {
  return Descriptor(
      checked(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666), "write " + path));
}

void write_all(const Descriptor& file, std::string_view bytes, std::string_view action) {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked(write(file.get(), bytes.data(), bytes.size()), action));
  }
}

void make_folder(const std::string& path) {
  namespace host = llvm::sys::fs;
  if (const auto error = host::create_directories(path, /*IgnoreExisting=*/true, host::all_all)) {
    throw Error(fmt::format("cannot make the folder {}: {}", path, error.message()));
  }
}

}  // namespace assertcat::run

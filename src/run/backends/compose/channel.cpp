#include "run/backends/compose/channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cstring>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>

#include "run/system.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

constexpr size_t kMaxMessageBytes = 65536;

struct alignas(cmsghdr) Rights {
  std::array<char, CMSG_SPACE(2 * sizeof(int))> bytes{};
};

// `attach` is bind or connect.
Descriptor open_socket(const std::string& path, int type, decltype(connect) attach,
                       std::string_view action) {
  const Descriptor folder(
      checked(open(std::string(parent_of(path)).c_str(), O_PATH | O_CLOEXEC), action));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), file_name_of(path))
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor result(checked(socket(AF_UNIX, type | SOCK_CLOEXEC, 0), action));
  checked(attach(result.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          action);
  return result;
}

}  // namespace

Descriptor listen_at(const std::string& path) {
  const std::string action = "make the socket " + path;
  Descriptor listener = open_socket(path, SOCK_SEQPACKET, bind, action);
  checked(chmod(path.c_str(), 0666), action);
  checked(listen(listener.get(), SOMAXCONN), action);
  return listener;
}

Descriptor connect_to(const std::string& path, int type, std::string_view action) {
  return open_socket(path, type, connect, action);
}

bool send_words(const Descriptor& socket, const Words& words, std::span<const int> descriptors) {
  std::string text = llvm::join(words, llvm::StringRef("\0", 1));
  iovec part{text.data(), text.size()};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  Rights rights;
  if (!descriptors.empty()) {
    message.msg_control = &rights;
    message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    const cmsghdr header{CMSG_LEN(descriptors.size_bytes()), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(rights.bytes.data(), &header, sizeof header);
    std::memcpy(&rights.bytes[CMSG_LEN(0)], descriptors.data(), descriptors.size_bytes());
  }
  return sendmsg(socket.get(), &message, MSG_NOSIGNAL) >= 0;
}

Packet receive_words(const Descriptor& socket) {
  std::array<char, kMaxMessageBytes> text;
  iovec part{text.data(), text.size()};
  Rights rights;
  msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
  const ssize_t size =
      llvm::sys::RetryAfterSignal(-1, recvmsg, socket.get(), &message, MSG_CMSG_CLOEXEC);
  Packet received;
  if (size <= 0) return received;
  for (const llvm::StringRef word : llvm::split({text.data(), static_cast<size_t>(size)}, '\0')) {
    received.words.push_back(word.str());
  }
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  for (size_t at = CMSG_LEN(0); header != nullptr && at < header->cmsg_len; at += sizeof(int)) {
    int number = -1;
    std::memcpy(&number, &rights.bytes[at], sizeof number);
    received.descriptors.emplace_back(number);
  }
  return received;
}

}  // namespace assertcat::run::compose

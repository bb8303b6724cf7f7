#include "run/backends/host/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>

#include "trees/descriptor.h"

namespace assertcat::run {
namespace {

template <class Attempt>
bool with_either_address(uint16_t port, Attempt attempt) {
  const auto with = [&](const auto& address, int family) {
    const Descriptor probe(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int yes = 1;
    setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    return probe &&
           attempt(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  };
  return with(sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}, AF_INET) ||
         with(sockaddr_in6{AF_INET6, htons(port), 0, in6addr_loopback}, AF_INET6);
}

}  // namespace

bool is_port_taken(uint16_t port) {
  return with_either_address(port, [](int probe, const sockaddr* address, socklen_t size) {
    return bind(probe, address, size) < 0 && errno == EADDRINUSE;
  });
}

bool port_accepts(uint16_t port) {
  return with_either_address(port, [&](int probe, const sockaddr* address, socklen_t size) {
    // Only a full backlog makes a connection on loopback wait.
    const timeval patience{.tv_usec = 20'000};
    setsockopt(probe, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(probe, address, size) < 0) return false;
    // A socket that is given the very port that it calls connects to itself. The port is at the
    // same offset in both families.
    sockaddr_in6 own{};
    socklen_t own_size = sizeof own;
    getsockname(probe, reinterpret_cast<sockaddr*>(&own), &own_size);
    return own.sin6_port != htons(port);
  });
}

}  // namespace assertcat::run

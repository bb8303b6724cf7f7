#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "trees/descriptor.h"

namespace assertcat::run {

// A new network namespace, with only a loopback device, for this process and all that it starts
// from now on. Ports are cut through a socket that is opened inside it, so no fault can reach the
// host's network. Everything throws Error.
class PrivateNetwork {
 public:
  // The caller has one thread. Without privileges, it moves into a user namespace too.
  PrivateNetwork();

  // Once, before the first cut.
  void allow_cuts() const;
  // Silently drops TCP and UDP packets to and from the port, also on open connections.
  void cut(uint16_t port) const;
  void mend(uint16_t port) const;

 private:
  Descriptor netlink_;
};

// Tries all of the above in a child process. Gives the reason if it does not work here.
[[nodiscard]] std::optional<std::string> why_no_private_network();

}  // namespace assertcat::run

// TCP ports on this process's loopback device, by IPv4 or IPv6.
#pragma once

#include <cstdint>

namespace assertcat::run {

// Finds out without connecting, since whoever listens there is not ours.
[[nodiscard]] bool is_port_taken(uint16_t port);

[[nodiscard]] bool port_accepts(uint16_t port);

}  // namespace assertcat::run

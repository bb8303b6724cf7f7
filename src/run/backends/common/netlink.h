// The kernel's network settings are changed over netlink, so that neither ip, tc nor nft is needed.
// Everything throws Error.
#pragma once

#include <linux/filter.h>
#include <linux/rtnetlink.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/error.h"
#include "trees/descriptor.h"

namespace assertcat::run::netlink {

struct NoSuchInterface : Error {
  using Error::Error;
};

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

[[nodiscard]] std::string attribute(uint16_t type, const std::string& payload);

// It acts on the network namespace that it was opened in, and no other.
[[nodiscard]] Descriptor open_socket();
// `action` follows "cannot".
void request(const Descriptor& socket, uint16_t type, uint16_t flags, const std::string& body,
             std::string_view action);

// Filters need the hook. Each is classic BPF over an Ethernet frame, and is known by its priority.
void add_ingress_hook(const Descriptor& socket, int interface);
void set_ingress_filter(const Descriptor& socket, int interface, uint16_t priority,
                        std::span<const sock_filter> program);
void remove_ingress_filter(const Descriptor& socket, int interface, uint16_t priority);

}  // namespace assertcat::run::netlink

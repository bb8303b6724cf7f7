#include "run/backends/compose/links.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/veth.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <sched.h>

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include "run/backends/common/netlink.h"
#include "run/system.h"

namespace assertcat::run::compose {
namespace {

using namespace netlink;

constexpr std::string_view kAction = "give a container its fixed address";
constexpr ifinfomsg kUp = {.ifi_flags = IFF_UP, .ifi_change = IFF_UP};

int index_of(const std::string& interface) {
  return static_cast<int>(if_nametoindex(interface.c_str()));
}

void add_interface(const Descriptor& socket, const std::string& name, const std::string& kind,
                   const std::string& data, const std::string& attributes) {
  request(socket, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL,
          bytes_of(kUp) + attribute(IFLA_IFNAME, name + '\0') + attributes +
              attribute(IFLA_LINKINFO, attribute(IFLA_INFO_KIND, kind) + data),
          kAction);
}

void add_address(const Descriptor& socket, int interface, llvm::StringRef text) {
  ifinfomsg up = kUp;
  up.ifi_index = interface;
  request(socket, RTM_NEWLINK, 0, bytes_of(up), kAction);
  const auto [address, prefix] = text.split('/');
  const uint8_t family = address.contains(':') ? AF_INET6 : AF_INET;
  std::string bytes(family == AF_INET ? 4 : 16, '\0');
  inet_pton(family, address.str().c_str(), bytes.data());
  const ifaddrmsg header{.ifa_family = family,
                         .ifa_prefixlen = static_cast<uint8_t>(std::stoi(prefix.str())),
                         .ifa_flags = IFA_F_NODAD,
                         .ifa_index = static_cast<uint32_t>(interface)};
  request(socket, RTM_NEWADDR, NLM_F_CREATE | NLM_F_REPLACE,
          bytes_of(header) + attribute(IFA_LOCAL, bytes), kAction);
}

}  // namespace

Links::Member& Links::member(const std::string& name) {
  return members_.try_emplace(name, Member{.number = static_cast<uint8_t>(members_.size())})
      .first->second;
}

void Links::plug_in(Member& member, const Descriptor& network, const std::string& bridge,
                    const std::string& interface) {
  if (!bridges_.contains(bridge)) {
    const std::string name = fmt::format("bridge{}", bridges_.size());
    add_interface(netlink_, name, "bridge", "", "");
    bridges_[bridge] = index_of(name);
  }
  // The same after a restart, as the others remember it.
  const auto count = static_cast<uint8_t>(member.bridge_ports.size());
  const std::array<uint8_t, 6> address = {2, 0xac, 0, 0, count, member.number};
  const std::string inner = bytes_of(ifinfomsg{}) + attribute(IFLA_IFNAME, interface + '\0') +
                            attribute(IFLA_ADDRESS, bytes_of(address)) +
                            attribute(IFLA_NET_NS_FD, bytes_of(network.get()));
  const std::string port = fmt::format("port{}-{}", member.number, count);
  add_interface(netlink_, port, "veth", attribute(IFLA_INFO_DATA, attribute(VETH_INFO_PEER, inner)),
                attribute(IFLA_MASTER, bytes_of(bridges_[bridge])));
  member.bridge_ports.push_back(index_of(port));
}

void Links::join(const std::string& name, const Descriptor& network,
                 std::span<const std::string> addresses) {
  if (!own_network_) {
    checked(unshare(CLONE_NEWNET), "make a network namespace");
    own_network_ = Descriptor(checked(open("/proc/self/ns/net", O_RDONLY), kAction));
    netlink_ = open_socket();
  }
  leave(name);
  Member& joined = member(name);
  std::map<std::string, std::string> interfaces;
  for (size_t i = 0; i < addresses.size(); i += 2) {
    const auto [entry, is_new] =
        interfaces.try_emplace(addresses[i], fmt::format("fixed{}", interfaces.size()));
    if (is_new) plug_in(joined, network, addresses[i], entry->second);
  }

  checked(setns(network.get(), CLONE_NEWNET), "enter the network of " + name);
  const auto go_back = llvm::make_scope_exit([&] { setns(own_network_.get(), CLONE_NEWNET); });
  joined.netlink = open_socket();
  for (size_t i = 0; i < addresses.size(); i += 2) {
    add_address(joined.netlink, index_of(interfaces[addresses[i]]), addresses[i + 1]);
  }
  ifaddrs* list = nullptr;
  checked(getifaddrs(&list), "list the interfaces of " + name);
  joined.interfaces.clear();
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const auto* link = reinterpret_cast<const sockaddr_ll*>(entry->ifa_addr);
    if (link == nullptr || link->sll_family != AF_PACKET) continue;
    if ((entry->ifa_flags & IFF_BROADCAST) == 0) continue;
    Interface& added = joined.interfaces.emplace_back(Interface{link->sll_ifindex});
    std::copy_n(link->sll_addr, added.address.size(), added.address.begin());
  }
  freeifaddrs(list);
  for (auto& [other_name, other] : members_) {
    if (&other == &joined || llvm::is_contained(other.dropped, name)) update_filter(other);
  }
}

void Links::leave(const std::string& name) {
  Member& left = member(name);
  for (const int port : std::exchange(left.bridge_ports, {})) {
    request(netlink_, RTM_DELLINK, 0, bytes_of(ifinfomsg{.ifi_index = port}), kAction);
  }
  left.netlink = Descriptor();
  left.has_filter = false;
}

void Links::drop(const std::string& receiver, std::span<const std::string> senders) {
  member(receiver).dropped.assign(senders.begin(), senders.end());
  update_filter(member(receiver));
}

void Links::update_filter(Member& receiver) {
  if (!receiver.netlink || (receiver.dropped.empty() && !receiver.has_filter)) return;
  using llvm::support::endian::read16be;
  using llvm::support::endian::read32be;
  constexpr uint16_t kIfEqual = BPF_JMP | BPF_JEQ | BPF_K;
  constexpr sock_filter kPass = {BPF_RET | BPF_K, 0, 0, static_cast<uint32_t>(TC_ACT_UNSPEC)};
  // ARP passes, or a one-way cut would soon stop the other way too.
  std::vector<sock_filter> program = {
      {BPF_LD | BPF_H | BPF_ABS, 0, 0, 12}, {kIfEqual, 0, 1, ETH_P_ARP}, kPass};
  for (const std::string& sender : receiver.dropped) {
    for (const auto& [index, address] : member(sender).interfaces) {
      program.insert(program.end(), {{BPF_LD | BPF_W | BPF_ABS, 0, 0, 8},
                                     {kIfEqual, 0, 3, read32be(&address[2])},
                                     {BPF_LD | BPF_H | BPF_ABS, 0, 0, 6},
                                     {kIfEqual, 0, 1, read16be(address.data())},
                                     {BPF_RET | BPF_K, 0, 0, TC_ACT_SHOT}});
    }
  }
  program.push_back(kPass);
  for (const Interface& interface : receiver.interfaces) {
    // The engine takes the interfaces from a container that has died, before we hear of it.
    try {
      if (!receiver.has_filter) add_ingress_hook(receiver.netlink, interface.index);
      set_ingress_filter(receiver.netlink, interface.index, 1, program);
    } catch (const NoSuchInterface&) {
      continue;
    }
  }
  receiver.has_filter = true;
}

}  // namespace assertcat::run::compose

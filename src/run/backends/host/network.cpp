#include "run/backends/host/network.h"

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>

#include "run/backends/common/netlink.h"
#include "run/backends/host/namespaces.h"

namespace assertcat::run {
namespace {

using namespace netlink;

constexpr int kLoopback = 1;  // its index in every namespace

// Classic BPF over an Ethernet frame. A jump skips that many instructions if true, and if false.
auto dropping_program(uint16_t port) {
  constexpr uint32_t kIp = ETH_HLEN;
  constexpr uint16_t kIfEqual = BPF_JMP | BPF_JEQ | BPF_K;
  return std::to_array<sock_filter>({
      {BPF_LD | BPF_H | BPF_ABS, 0, 0, 12},  // the frame's type
      {kIfEqual, 0, 3, ETH_P_IP},
      {BPF_LDX | BPF_B | BPF_MSH, 0, 0, kIp},  // IPv4: the header's length, then the protocol
      {BPF_LD | BPF_B | BPF_ABS, 0, 0, kIp + 9},
      {BPF_JMP | BPF_JA, 0, 0, 3},
      {kIfEqual, 0, 9, ETH_P_IPV6},
      {BPF_LDX | BPF_IMM, 0, 0, 40},  // IPv6: likewise
      {BPF_LD | BPF_B | BPF_ABS, 0, 0, kIp + 6},
      {kIfEqual, 1, 0, IPPROTO_TCP},
      {kIfEqual, 0, 5, IPPROTO_UDP},
      {BPF_LD | BPF_H | BPF_IND, 0, 0, kIp},  // the source port
      {kIfEqual, 2, 0, port},
      {BPF_LD | BPF_H | BPF_IND, 0, 0, kIp + 2},  // the destination port
      {kIfEqual, 0, 1, port},
      {BPF_RET | BPF_K, 0, 0, TC_ACT_SHOT},
      {BPF_RET | BPF_K, 0, 0, static_cast<uint32_t>(TC_ACT_UNSPEC)},  // on to the next filter
  });
}

}  // namespace

PrivateNetwork::PrivateNetwork() {
  enter_namespace(CLONE_NEWNET, "network");
  netlink_ = open_socket();
  request(netlink_, RTM_NEWLINK, 0,
          bytes_of(ifinfomsg{.ifi_index = kLoopback, .ifi_flags = IFF_UP, .ifi_change = IFF_UP}),
          "bring up the loopback device");
}

void PrivateNetwork::allow_cuts() const { add_ingress_hook(netlink_, kLoopback); }

// The port is also the filter's priority.
void PrivateNetwork::cut(uint16_t port) const {
  set_ingress_filter(netlink_, kLoopback, port, dropping_program(port));
}

void PrivateNetwork::mend(uint16_t port) const { remove_ingress_filter(netlink_, kLoopback, port); }

std::optional<std::string> why_no_private_network() {
  return why_not([] {
    const PrivateNetwork network;
    network.allow_cuts();
    network.cut(1);
    network.mend(1);
  });
}

}  // namespace assertcat::run

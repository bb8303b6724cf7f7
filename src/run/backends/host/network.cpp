// The kernel's traffic control is driven over netlink, so that neither tc nor nft is needed.
#include "run/backends/host/network.h"

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "run/backends/host/namespaces.h"
#include "run/system.h"

namespace assertcat::run {
namespace {

constexpr int kLoopback = 1;  // its index in every namespace

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string attribute(uint16_t type, const std::string& payload) {
  std::string bytes =
      bytes_of(rtattr{static_cast<uint16_t>(RTA_LENGTH(payload.size())), type}) + payload;
  bytes.resize(RTA_ALIGN(bytes.size()));
  return bytes;
}

void request(const Descriptor& netlink, uint16_t type, uint16_t flags, const std::string& body,
             std::string_view action) {
  const nlmsghdr header{static_cast<uint32_t>(NLMSG_LENGTH(body.size())), type,
                        static_cast<uint16_t>(flags | NLM_F_REQUEST | NLM_F_ACK)};
  if (!send_message(netlink, bytes_of(header) + body)) fail_to(action);
  const std::string reply = receive_message(netlink);
  if (reply.size() < NLMSG_LENGTH(sizeof(nlmsgerr))) fail_to(action);
  nlmsgerr result{};
  std::memcpy(&result, reply.data() + NLMSG_HDRLEN, sizeof result);
  errno = -result.error;
  checked(result.error, action);
}

// The port is also the filter's priority, by which it is removed.
std::string filter_for(uint16_t port) {
  return bytes_of(tcmsg{.tcm_ifindex = kLoopback,
                        .tcm_parent = TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS),
                        .tcm_info = TC_H_MAKE(uint32_t{port} << 16, htons(ETH_P_ALL))});
}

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
  netlink_ = Descriptor(
      checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), "open a netlink socket"));
  request(netlink_, RTM_NEWLINK, 0,
          bytes_of(ifinfomsg{.ifi_index = kLoopback, .ifi_flags = IFF_UP, .ifi_change = IFF_UP}),
          "bring up the loopback device");
}

void PrivateNetwork::allow_cuts() const {
  const tcmsg hook{
      .tcm_ifindex = kLoopback, .tcm_handle = TC_H_MAKE(TC_H_CLSACT, 0), .tcm_parent = TC_H_CLSACT};
  request(netlink_, RTM_NEWQDISC, NLM_F_CREATE | NLM_F_EXCL,
          bytes_of(hook) + attribute(TCA_KIND, bytes_of("clsact")),
          "filter packets (the kernel needs sch_ingress)");
}

void PrivateNetwork::cut(uint16_t port) const {
  const auto program = dropping_program(port);
  const std::string options = attribute(TCA_BPF_OPS_LEN, bytes_of(uint16_t{program.size()})) +
                              attribute(TCA_BPF_OPS, bytes_of(program)) +
                              attribute(TCA_BPF_FLAGS, bytes_of(uint32_t{TCA_BPF_FLAG_ACT_DIRECT}));
  request(netlink_, RTM_NEWTFILTER, NLM_F_CREATE | NLM_F_EXCL,
          filter_for(port) + attribute(TCA_KIND, bytes_of("bpf")) + attribute(TCA_OPTIONS, options),
          "cut a port (the kernel needs cls_bpf)");
}

void PrivateNetwork::mend(uint16_t port) const {
  request(netlink_, RTM_DELTFILTER, 0, filter_for(port), "restore a port");
}

std::optional<std::string> why_no_private_network() {
  return why_not([] {
    const PrivateNetwork network;
    network.allow_cuts();
    network.cut(1);
    network.mend(1);
  });
}

}  // namespace assertcat::run

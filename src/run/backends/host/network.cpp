// The kernel's traffic control is driven over netlink, so that neither tc nor nft is needed.
#include "run/backends/host/network.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstring>

#include <fmt/core.h>

#include "run/system.h"
#include "support/error.h"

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

void write_setting(const char* path, const std::string& text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  if (!file || write(file.get(), text.data(), text.size()) < 0) fail_to("set up a user namespace");
}

void enter_namespace() {
  if (unshare(CLONE_NEWNET) == 0) return;
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  checked(unshare(CLONE_NEWUSER | CLONE_NEWNET), "make a network namespace");
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", user);
  write_setting("/proc/self/gid_map", group);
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
  enter_namespace();
  netlink_ = Descriptor(
      checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), "open a netlink socket"));
  request(netlink_, RTM_NEWLINK, 0,
          bytes_of(ifinfomsg{.ifi_index = kLoopback, .ifi_flags = IFF_UP, .ifi_change = IFF_UP}),
          "bring up the loopback device");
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
  auto [ours, theirs] = message_pair();
  const pid_t child = fork_child();
  if (child == 0) {
    try {
      const PrivateNetwork network;
      network.cut(1);
      network.mend(1);
    } catch (const std::exception& error) {
      send_message(theirs, error.what());
    }
    _exit(0);
  }
  theirs = Descriptor();
  const std::string answer = receive_message(ours);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return "the system killed the process that tried to make a namespace";
  return answer.empty() ? std::nullopt : std::optional(answer);
}

}  // namespace assertcat::run

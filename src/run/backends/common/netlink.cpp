#include "run/backends/common/netlink.h"

#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

#include <fmt/core.h>

#include "run/system.h"

namespace assertcat::run::netlink {
namespace {

std::string filter_header(int interface, uint16_t priority, uint32_t handle) {
  return bytes_of(tcmsg{.tcm_ifindex = interface,
                        .tcm_handle = handle,
                        .tcm_parent = TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS),
                        .tcm_info = TC_H_MAKE(uint32_t{priority} << 16, htons(ETH_P_ALL))});
}

}  // namespace

std::string attribute(uint16_t type, const std::string& payload) {
  std::string bytes =
      bytes_of(rtattr{static_cast<uint16_t>(RTA_LENGTH(payload.size())), type}) + payload;
  bytes.resize(RTA_ALIGN(bytes.size()));
  return bytes;
}

Descriptor open_socket() {
  return Descriptor(
      checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), "open a netlink socket"));
}

void request(const Descriptor& socket, uint16_t type, uint16_t flags, const std::string& body,
             std::string_view action) {
  const nlmsghdr header{static_cast<uint32_t>(NLMSG_LENGTH(body.size())), type,
                        static_cast<uint16_t>(flags | NLM_F_REQUEST | NLM_F_ACK)};
  if (!send_message(socket, bytes_of(header) + body)) fail_to(action);
  const std::string reply = receive_message(socket);
  if (reply.size() < NLMSG_LENGTH(sizeof(nlmsgerr))) fail_to(action);
  nlmsgerr result{};
  std::memcpy(&result, reply.data() + NLMSG_HDRLEN, sizeof result);
  errno = -result.error;
  if (errno == ENODEV) throw NoSuchInterface(fmt::format("cannot {}: no such interface", action));
  checked(result.error, action);
}

void add_ingress_hook(const Descriptor& socket, int interface) {
  const tcmsg hook{
      .tcm_ifindex = interface, .tcm_handle = TC_H_MAKE(TC_H_CLSACT, 0), .tcm_parent = TC_H_CLSACT};
  request(socket, RTM_NEWQDISC, NLM_F_CREATE,
          bytes_of(hook) + attribute(TCA_KIND, bytes_of("clsact")),
          "filter packets (the kernel needs sch_ingress)");
}

void set_ingress_filter(const Descriptor& socket, int interface, uint16_t priority,
                        std::span<const sock_filter> program) {
  const std::string options =
      attribute(TCA_BPF_OPS_LEN, bytes_of(static_cast<uint16_t>(program.size()))) +
      attribute(TCA_BPF_OPS,
                {reinterpret_cast<const char*>(program.data()), program.size_bytes()}) +
      attribute(TCA_BPF_FLAGS, bytes_of(uint32_t{TCA_BPF_FLAG_ACT_DIRECT}));
  request(socket, RTM_NEWTFILTER, NLM_F_CREATE | NLM_F_REPLACE,
          filter_header(interface, priority, 1) + attribute(TCA_KIND, bytes_of("bpf")) +
              attribute(TCA_OPTIONS, options),
          "drop packets (the kernel needs cls_bpf)");
}

void remove_ingress_filter(const Descriptor& socket, int interface, uint16_t priority) {
  request(socket, RTM_DELTFILTER, 0, filter_header(interface, priority, 0), "let packets pass");
}

}  // namespace assertcat::run::netlink

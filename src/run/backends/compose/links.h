// The links between one timeline's containers, as the helper sees them. Everything throws Error.
//
// A cut is a filter in the receiver's own network namespace, on the senders' hardware addresses.
//
// The engine gives a subnet to one network at a time, and each timeline needs the fixed addresses
// of the user's file. So those are on a second interface, which leads to a bridge that only the
// helper has.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "trees/descriptor.h"

namespace assertcat::run::compose {

class Links {
 public:
  // As those of Helper. `network` is a network namespace.
  void join(const std::string& name, const Descriptor& network,
            std::span<const std::string> addresses);
  void leave(const std::string& name);
  void drop(const std::string& receiver, std::span<const std::string> senders);

 private:
  struct Interface {
    int index = 0;
    std::array<uint8_t, 6> address{};
  };

  struct Member {
    Descriptor netlink{-1};  // opened inside its namespace; none while it is down
    std::vector<Interface> interfaces;
    std::vector<int> bridge_ports;
    std::vector<std::string> dropped;
    bool has_filter = false;
    uint8_t number = 0;
  };

  Member& member(const std::string& name);
  void plug_in(Member& member, const Descriptor& network, const std::string& bridge,
               const std::string& interface);
  void update_filter(Member& receiver);

  Descriptor own_network_;
  Descriptor netlink_;
  std::map<std::string, int> bridges_;  // interface indexes, by the name of the network
  std::map<std::string, Member> members_;
};

}  // namespace assertcat::run::compose

#include "run/plan/fault_source.h"

#include <algorithm>
#include <cmath>

#include <llvm/ADT/STLExtras.h>

namespace assertcat::run {
namespace {

using report::Cut;
using Kinds = std::vector<std::vector<Fault>>;

constexpr double kThrottledCpus = 0.05;
constexpr size_t kSplits = 16;

bool may_suffer(const Settings& settings, const Service& service, FaultType type) {
  return settings.faults.contains(type) && !service.spared_from.contains(type);
}

// Services that share a network namespace, and so can be cut off only together.
using Host = std::vector<const Service*>;
using Side = std::vector<const Host*>;

std::vector<Host> hosts_to_cut(const Settings& settings) {
  std::map<std::string, Host> by_namespace;
  for (const Service& service : settings.services) {
    if (!service.networks.empty()) by_namespace[service.network_namespace].push_back(&service);
  }
  std::vector<Host> hosts;
  for (auto& [name, host] : by_namespace) {
    const bool may_be_cut = std::ranges::all_of(host, [&](const Service* service) {
      return may_suffer(settings, *service, FaultType::kNetwork);
    });
    if (may_be_cut) hosts.push_back(std::move(host));
  }
  return hosts;
}

void add_links(const Host& from, const Host& to, std::vector<report::Link>& links) {
  const bool are_linked = std::ranges::any_of(from.front()->networks, [&](const auto& network) {
    return to.front()->networks.contains(network);
  });
  if (!are_linked) return;
  for (const Service* sender : from) {
    for (const Service* receiver : to) links.push_back({sender->name, receiver->name});
  }
}

void add_cut(Cut cut, const Side& one, const Side& other, std::vector<Fault>& kind) {
  std::vector<report::Link> links;
  for (const Host* from : one) {
    for (const Host* to : other) add_links(*from, *to, links);
  }
  if (links.empty()) return;
  // The links from the target's side come first, and then their reverses.
  for (size_t i = 0, count = links.size(); cut != Cut::kOneWay && i < count; ++i) {
    links.push_back({links[i].to, links[i].from});
  }
  std::string target = links.front().from;
  kind.push_back({FaultType::kNetwork, std::move(target), {.cut = cut, .links = std::move(links)}});
}

// The commands reach both sides of these, so they can see a member fall behind.
std::vector<Fault> isolations(const std::vector<Host>& hosts) {
  Side peers;
  for (const Host& host : hosts) {
    if (std::ranges::none_of(host, &Service::holds_commands)) peers.push_back(&host);
  }
  std::vector<Fault> faults;
  for (const Host* host : peers) {
    Side others = peers;
    std::erase(others, host);
    add_cut(Cut::kFromPeers, {host}, others, faults);
  }
  return faults;
}

std::vector<Fault> splits(const std::vector<Host>& hosts, Random& random) {
  std::vector<Fault> faults;
  for (size_t i = 0; hosts.size() > 2 && i < kSplits; ++i) {
    const size_t smaller = 1 + random.below(hosts.size() / 2);
    const std::vector<size_t> ranks = random.shuffled(hosts.size());
    std::array<Side, 2> sides;
    for (const auto& [host, rank] : llvm::zip(hosts, ranks)) {
      sides[rank < smaller ? 0 : 1].push_back(&host);
    }
    add_cut(Cut::kGroups, sides[0], sides[1], faults);
  }
  return faults;
}

Kinds container_faults(const Settings& settings, Random& random) {
  Kinds kinds;
  for (const FaultType type : {FaultType::kKill, FaultType::kPause, FaultType::kThrottle}) {
    std::vector<Fault>& kind = kinds.emplace_back();
    for (const Service& service : settings.services) {
      if (!may_suffer(settings, service, type)) continue;
      kind.push_back(
          {type, service.name, {.cpus = type == FaultType::kThrottle ? kThrottledCpus : 0}});
    }
  }
  const std::vector<Host> hosts = hosts_to_cut(settings);
  std::vector<Fault> pairs;
  std::vector<Fault> one_ways;
  for (const Host& from : hosts) {
    for (const Host& to : hosts) {
      if (&from < &to) add_cut(Cut::kPair, {&from}, {&to}, pairs);
      if (&from != &to) add_cut(Cut::kOneWay, {&from}, {&to}, one_ways);
    }
  }
  // Twice, as it is the fault that shows stale reads and two leaders.
  const std::vector<Fault> from_peers = isolations(hosts);
  kinds.insert(kinds.end(), {pairs, one_ways, from_peers, from_peers, splits(hosts, random)});
  std::erase_if(kinds, [](const auto& kind) { return kind.empty(); });
  return kinds;
}

Kinds host_faults(const Settings& settings) {
  Kinds kinds;
  for (const Service& service : settings.services) {
    for (const FaultType type : {FaultType::kKill, FaultType::kPause}) {
      if (may_suffer(settings, service, type)) kinds.push_back({{type, service.name}});
    }
    if (!may_suffer(settings, service, FaultType::kNetwork)) continue;
    for (const uint16_t port : service.ports) {
      kinds.push_back({{FaultType::kNetwork, service.name, {.cut = Cut::kPort, .port = port}}});
    }
  }
  return kinds;
}

class RandomFaults {
 public:
  RandomFaults(const Settings& settings, Random random)
      : random_(random),
        kinds_(possible_faults(settings, random_)),
        kind_bag_(kinds_.size()),
        mean_interval_(settings.fault_interval),
        length_(settings.fault_length) {
    for (const std::vector<Fault>& kind : kinds_) fault_bags_.emplace_back(kind.size());
  }

  std::optional<TimedFault> operator()() {
    if (kinds_.empty()) return std::nullopt;
    // Bounded, so that a short timeline is sure to get its share of faults.
    start_ += mean_interval_ * random_.between(0.1, 1.9);
    const size_t kind = kind_bag_.draw(random_);
    const Fault& fault = kinds_[kind][fault_bags_[kind].draw(random_)];
    // Even on a logarithmic scale, as time limits of every magnitude are to be crossed.
    const Seconds length =
        length_.least * std::pow(length_.most / length_.least, random_.between(0, 1));
    return TimedFault{fault, start_, start_ + length};
  }

 private:
  Random random_;
  Kinds kinds_;
  ShuffleBag kind_bag_;
  std::vector<ShuffleBag> fault_bags_;
  Seconds mean_interval_;
  Lengths length_;
  Seconds start_ = 0;
};

}  // namespace

Kinds possible_faults(const Settings& settings, Random& random) {
  return settings.has_containers ? container_faults(settings, random) : host_faults(settings);
}

FaultSource random_faults(const Settings& settings, Random random) {
  return RandomFaults(settings, random);
}

FaultSource listed_faults(std::vector<TimedFault> faults) {
  std::ranges::sort(faults, {}, &TimedFault::start);
  return [faults = std::move(faults), next = size_t{0}]() mutable {
    return next < faults.size() ? std::optional(faults[next++]) : std::nullopt;
  };
}

}  // namespace assertcat::run

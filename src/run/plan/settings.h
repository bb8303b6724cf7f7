// What the user asked a run to do.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "project/templates.h"

namespace assertcat::run {

// A length of time, or a time since the start of the timeline.
using Seconds = double;
inline constexpr Seconds kNever = std::numeric_limits<Seconds>::infinity();

using Environment = std::map<std::string, std::string, std::less<>>;

enum class FaultType { kKill, kPause, kNetwork };

// What commands wait for. The first two are as kSetup once a service is seen to use an SDK.
enum class Ready {
  kUnknown,  // as kEither, once each service without a port has had time to load an SDK
  kEither,
  kSetup,
  kPorts,
};

struct Service {
  std::string name;
  std::string command;  // for /bin/sh
  std::set<uint16_t> ports;
};

struct Settings {
  std::vector<TestTemplate> templates;  // none without a command
  uint64_t seed = 0;
  uint64_t first_timeline = 1;
  uint64_t timelines = 1;
  bool is_one_timeline = false;  // picked out of a longer run
  Seconds duration = 4;
  Seconds command_timeout = 120;
  Seconds setup_timeout = 30;
  std::vector<Service> services;
  Ready ready = Ready::kUnknown;
  std::set<FaultType> faults;  // with kNetwork, the run gets a network of its own
  Seconds fault_interval = 1;
  Environment environment;
  std::string start_folder;  // the user's working directory
};

}  // namespace assertcat::run

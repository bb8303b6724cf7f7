// What the user asked a run to do.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "project/templates.h"
#include "run/plan/fault.h"
#include "support/environment.h"

namespace assertcat::run {

// A length of time, or a time since the start of the timeline.
using Seconds = double;
inline constexpr Seconds kNever = std::numeric_limits<Seconds>::infinity();

struct Lengths {
  Seconds least = 0;
  Seconds most = 0;
};

// What commands wait for. The first two are as kSetup once a service is seen to use an SDK.
enum class Ready {
  kUnknown,  // as kEither, once each service without a port has had time to load an SDK
  kEither,
  kSetup,
  kPorts,
};

// What must hold of another service before one first starts.
struct Dependency {
  enum class Condition { kStarted, kHealthy, kCompleted };

  std::string service;
  Condition condition = Condition::kStarted;
  bool is_required = true;  // else its failure ends the wait
};

// Beyond what the run does anyway, which is to restart a service that crashes after the setup.
enum class Restart { kNo, kOnFailure, kAlways };

struct Service {
  std::string name;
  std::string command;  // for /bin/sh
  std::set<uint16_t> ports;
  std::set<FaultType> spared_from;

  // Of a container.
  std::set<std::string> other_names;  // its container_name, and the service that it is a replica of
  std::vector<Dependency> dependencies;
  Restart restart = Restart::kNo;
  bool holds_commands = false;
  std::set<std::string> networks;
  std::string network_namespace;  // the same for services that share one
};

// Which libvoidstar.so the SDKs find.
enum class Voidstar { kOurs, kNone, kAsItIs };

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
  bool has_containers = false;  // the services are containers, and the commands run in them
  std::map<std::string, std::string> images;  // their ids, by name
  Ready ready = Ready::kUnknown;
  std::set<FaultType> faults;  // with kNetwork, the run gets a network of its own
  Seconds fault_interval = 1;
  Lengths fault_length = {0.2, 5};
  unsigned jobs = 1;             // timelines side by side
  bool has_own_network = false;  // on the host, even without network faults
  bool guards_files = false;     // on the host: none side by side may change a shared file
  bool keeps_data = false;       // also that of a timeline that passed
  Voidstar voidstar = Voidstar::kOurs;
  Environment environment;
  std::string start_folder;  // the user's working directory
};

}  // namespace assertcat::run

// The user's compose project, as `compose config` prints it, in one form whichever Compose that
// was. Whatever ties it to this machine is taken out of the definitions: names, addresses, ports,
// mounts.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "run/backends/compose/tools.h"

namespace assertcat::run::compose {

struct Mount {
  std::string source;  // a path with no link in it
  std::string target;
  bool is_read_only = false;
};

// A replica counts as a service of its own.
struct Container {
  Service service;
  std::string declared_name;  // of the service that it is a replica of, or its own
  std::string image_name;
  std::string image;  // its id
  json definition;    // "$" stands for itself
  std::vector<Mount> binds;
  json post_start;      // its hooks
  bool is_job = false;  // others wait for its end, so it is gone before any command or fault
};

struct Endpoint {
  std::set<std::string> names;
  std::vector<std::string> addresses;  // in the subnets that the file fixes, such as 10.0.0.2/24
};

// One that several containers share is held by a container of ours, so that it outlives each.
struct NetworkNamespace {
  bool is_held = false;
  std::string image;
  json definition = json::object();           // the host name, name servers and the like
  std::map<std::string, Endpoint> endpoints;  // by network
};

struct Project {
  std::vector<Container> containers;
  std::map<std::string, NetworkNamespace> namespaces;  // by the container that owns each
  json shared = json::object();  // the top-level keys that stay, such as "secrets"
  json volumes = json::object();
  // What each timeline gets a copy of, because a container may write there. None is within another.
  std::set<std::string> copied_paths;
  std::vector<std::string> warnings;
};

// False for what the user may not look at, as the engine may.
[[nodiscard]] bool is_missing(const std::string& path);
[[nodiscard]] bool is_copied(const Project& project, std::string_view path);

// Throws Error, also if an image is missing.
[[nodiscard]] Project load_project(const Tools& tools, std::span<const std::string> files);

}  // namespace assertcat::run::compose

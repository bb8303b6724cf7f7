#include "run/backends/compose/project.h"

#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "run/backends/compose/channel.h"
#include "run/backends/compose/config.h"
#include "run/backends/compose/guest.h"
#include "run/backends/compose/subnet.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

namespace host = std::filesystem;
using llvm::StringRef;

constexpr std::string_view kExclusionLabel = "com.antithesis.exclude_from_faults";
constexpr std::string_view kExclusionAnnotation = "com.antithesis.exclude.faults";
constexpr std::string_view kHostNamespace = "host-network";
constexpr std::array kDroppedKeys = {
    "build",          "container_name", "depends_on", "deploy",       "develop",     "expose",
    "external_links", "links",          "logging",    "network_mode", "networks",    "platform",
    "ports",          "post_start",     "pre_stop",   "profiles",     "pull_policy", "restart",
    "scale",          "use_api_socket", "uts",        "volumes_from"};
constexpr std::array kNamespaceKeys = {"dns",         "dns_opt",  "dns_search", "domainname",
                                       "extra_hosts", "hostname", "mac_address"};

std::set<FaultType> spared_by(const json& service) {
  const std::string list = text_at(member(service, "labels"), kExclusionLabel) + ',' +
                           text_at(member(service, "annotations"), kExclusionAnnotation);
  std::set<FaultType> spared;
  for (const StringRef word : llvm::split(list, ',')) {
    if (word.trim() == "all") return kAllFaults;
    const auto* found = llvm::find(kFaultNames, std::string_view(word.trim()));
    if (found != kFaultNames.end()) spared.insert(FaultType(found - kFaultNames.begin()));
  }
  // The platform has no word for it.
  if (spared.contains(FaultType::kPause)) spared.insert(FaultType::kThrottle);
  return spared;
}

Restart restart_of(const json& service) {
  std::string policy = text_at(service, "restart");
  if (const json& deployed = member(member(service, "deploy"), "restart_policy");
      deployed.is_object()) {
    policy = deployed.value("condition", "any");
  }
  if (policy.starts_with("on-failure")) return Restart::kOnFailure;
  return policy.empty() || policy == "no" || policy == "none" ? Restart::kNo : Restart::kAlways;
}

// The service's own entry point and command follow the gate, or else those of its image.
void put_gate_first(json& definition, const json& image) {
  json entrypoint = member(definition, "entrypoint");
  // The engine takes an empty list for none, whatever the specification says.
  const auto is_none = [](const json& words) {
    return words.empty() || (words.is_string() && words.get<std::string>().empty());
  };
  if (is_none(entrypoint) && is_none(member(definition, "command"))) {
    definition["command"] = member(image, "Cmd");
  }
  if (entrypoint.is_null()) entrypoint = member(image, "Entrypoint");
  if (member(definition, "command").is_null()) definition.erase("command");
  if (entrypoint.is_string()) {
    definition["entrypoint"] = fmt::format("{} {} {} {}", kProgram, kGuestCommand, kGateRole,
                                           entrypoint.get<std::string>());
    return;
  }
  json& words = definition["entrypoint"] = json::array({kProgram, kGuestCommand, kGateRole});
  if (entrypoint != json::array({""})) llvm::copy(entrypoint, std::back_inserter(words));
}

class Loader {
 public:
  Loader(const Tools& tools, json config)
      : tools_(tools), config_(std::move(config)), services_(member(config_, "services")) {}

  Project load() && {
    for (const auto& [name, service] : services_.items()) {
      for (const std::string& replica : replicas_of(name)) add_container(replica, name, service);
    }
    for (Container& container : project_.containers) add_links(container);
    for (const auto& [network, definition] : member(config_, "networks").items()) {
      for (const json& pool : member(member(definition, "ipam"), "config")) {
        if (pool.contains("subnet")) assign_addresses(network, Subnet(text_at(pool, "subnet")));
      }
    }
    assign_addresses_of_unknown_subnets();
    for (const auto& [name, volume] : member(config_, "volumes").items()) {
      // Nothing else about it is kept, as it could lead to the user's data.
      const json& options = member(volume, "driver_opts");
      project_.volumes[name] = text_at(options, "type") == "tmpfs" ? options : json();
    }
    for (const char* key : {"secrets", "configs", "version"}) {
      if (config_.contains(key)) project_.shared[key] = config_[key];
    }
    choose_what_to_copy();
    return std::move(project_);
  }

 private:
  [[nodiscard]] Words replicas_of(const std::string& name) const {
    if (!services_.contains(name)) return {};
    json count = member(member(services_[name], "deploy"), "replicas");
    if (count.is_null()) count = services_[name].value("scale", json(1));
    const int number = count.get<int>();  // Compose has made a number of it, or stopped
    if (number == 1) return {name};
    Words names;
    for (int i = 1; i <= number; ++i) names.push_back(fmt::format("{}-{}", name, i));
    return names;
  }

  // The service that "service:NAME", "container:NAME" or "NAME" means.
  [[nodiscard]] std::string service_meant(StringRef reference, const std::string& user) const {
    const bool is_container = reference.consume_front("container:");
    reference.consume_front("service:");
    const std::string name = reference.split(':').first.str();
    for (const auto& [key, service] : services_.items()) {
      const bool is_meant = name == (is_container ? text_at(service, "container_name") : key);
      if (is_meant && !replicas_of(key).empty()) return key;
    }
    throw Error(
        fmt::format("the service {} needs {}, which is no container of this project", user, name));
  }

  [[nodiscard]] json inspect_image(const std::string& name, const json& service) const {
    Words candidates = {text_at(service, "image")};
    if (candidates[0].empty()) {
      const std::string project = text_at(config_, "name");
      candidates = {project + '-' + name, project + '_' + name};
    }
    for (const std::string& image : candidates) {
      Reply reply = tools_.docker().call("GET /images/" + percent_encoded(image) + "/json");
      if (reply.status == 404) continue;
      json found = std::move(reply).require("inspect the image " + image);
      found["Name"] = image;
      return found;
    }
    throw Error(fmt::format(
        "the image {} of the service {} is not in the Docker engine, and a run pulls and builds "
        "nothing; get it with `docker compose {}`",
        candidates[0], name, service.contains("build") ? "build" : "pull"));
  }

  void add_container(const std::string& name, const std::string& declared, const json& service) {
    if (service.contains("provider")) {
      throw Error(fmt::format(
          "the service {} has a `provider`, and a run starts only containers; give it an image",
          declared));
    }
    const json image = inspect_image(declared, service);
    Container container{.service = {.name = name,
                                    .spared_from = spared_by(service),
                                    .other_names = {declared, text_at(service, "container_name")},
                                    .restart = restart_of(service)},
                        .declared_name = declared,
                        .image_name = image["Name"],
                        .image = image["Id"],
                        .definition = service,
                        .post_start = member(service, "post_start")};
    json& definition = container.definition;
    for (const char* key : kDroppedKeys) definition.erase(key);
    definition["image"] = container.image;
    if (const json& limits = member(member(service, "deploy"), "resources"); !limits.is_null()) {
      definition["deploy"]["resources"] = limits;
    }
    // Or a Python program that is killed would lose what it printed.
    definition["environment"].emplace("PYTHONUNBUFFERED", "1");
    put_gate_first(definition, member(image, "Config"));
    add_mounts(container);
    add_dependencies(container, service);
    add_to_namespace(container, service);
    project_.containers.push_back(std::move(container));
  }

  void add_mounts(Container& container) {
    json kept = json::array();
    for (const json& mount : container.definition["volumes"]) {
      std::string source = text_at(mount, "source");
      const bool is_bind = text_at(mount, "type") == "bind";
      const json& options = member(member(member(config_, "volumes"), source), "driver_opts");
      if (!is_bind && !StringRef(text_at(options, "o")).contains("bind")) {
        kept.push_back(mount);
        continue;
      }
      std::error_code error;
      if (!is_bind) source = text_at(options, "device");
      const host::path real = host::weakly_canonical(source, error);
      const Mount bind{error ? source : real.string(), text_at(mount, "target"),
                       member(mount, "read_only") == true};
      if (host::is_socket(bind.source, error)) {
        project_.warnings.push_back(
            fmt::format("{} does not get the socket {}, which would lead out of the run",
                        container.service.name, source));
        continue;
      }
      container.binds.push_back(bind);
    }
    container.definition["volumes"] = std::move(kept);
  }

  void add_dependencies(Container& container, const json& service) {
    using enum Dependency::Condition;
    const std::string& name = container.service.name;
    for (const auto& [other, how] : member(service, "depends_on").items()) {
      const std::string condition = text_at(how, "condition");
      for (const std::string& replica : replicas_of(other)) {
        container.service.dependencies.push_back({replica,
                                                  condition == "service_healthy" ? kHealthy
                                                  : condition == "service_completed_successfully"
                                                      ? kCompleted
                                                      : kStarted,
                                                  member(how, "required") != false});
      }
    }
    for (const char* key : {"pid", "ipc"}) {
      const std::string mode = text_at(service, key);
      if (mode == "host") container.definition.erase(key);
      if (!StringRef(mode).contains(':')) continue;
      const std::string other = replicas_of(service_meant(mode, name)).front();
      container.definition[key] = "service:" + other;
      container.service.dependencies.push_back({other});
    }
    for (const std::string reference : member(service, "volumes_from")) {
      container.definition["volumes_from"].push_back(
          replicas_of(service_meant(reference, name)).front() +
          (reference.ends_with(":ro") ? ":ro" : ""));
    }
  }

  [[nodiscard]] std::string owner_of(const std::string& name, const std::string& declared) const {
    std::string owner = declared;
    for (size_t hops = 0; hops < services_.size(); ++hops) {
      const std::string mode = text_at(services_[owner], "network_mode");
      if (mode == "host") return std::string(kHostNamespace);
      if (!StringRef(mode).contains(':')) return hops == 0 ? name : replicas_of(owner).front();
      owner = service_meant(mode, name);
    }
    throw Error(fmt::format("the network_mode of {} leads in a circle", name));
  }

  void add_to_namespace(Container& container, const json& service) {
    const std::string& name = container.service.name;
    const std::string owner = owner_of(name, container.declared_name);
    container.service.network_namespace = owner;
    NetworkNamespace& space = project_.namespaces[owner];
    space.is_held |= owner != name;
    space.image = container.image;
    for (const char* key : kNamespaceKeys) {
      if (service.contains(key)) space.definition[key] = service[key];
      container.definition.erase(key);
    }
    for (const auto& [key, value] : member(service, "sysctls").items()) {
      if (!key.starts_with("net.")) continue;
      space.definition["sysctls"][key] = value;
      container.definition["sysctls"].erase(key);
    }
    const std::string mode = text_at(service, "network_mode");
    if (mode == "none" || StringRef(mode).contains(':')) return;
    json networks = member(service, "networks");
    if (networks.empty()) networks["default"] = nullptr;
    for (const auto& [network, how] : networks.items()) {
      Endpoint& endpoint = space.endpoints[network];
      endpoint.names.insert({name, container.declared_name, text_at(service, "container_name"),
                             text_at(service, "hostname")});
      endpoint.names.erase("");
      for (const std::string alias : member(how, "aliases")) endpoint.names.insert(alias);
      for (const char* key : {"ipv4_address", "ipv6_address"}) {
        if (how.contains(key)) fixed_[network].emplace(text_at(how, key), owner);
      }
    }
  }

  // Once all containers are known.
  void add_links(Container& container) {
    Service& service = container.service;
    for (const auto& [network, endpoint] :
         project_.namespaces[service.network_namespace].endpoints) {
      service.networks.insert(network);
    }
    for (const std::string link : member(services_[container.declared_name], "links")) {
      const auto [other, alias] = StringRef(link).split(':');
      for (const std::string& replica : replicas_of(other.str())) {
        service.dependencies.push_back({replica});
        if (alias.empty()) continue;
        for (auto& [network, endpoint] :
             project_.namespaces[owner_of(replica, other.str())].endpoints) {
          endpoint.names.insert(alias.str());
        }
      }
    }
    for (const Dependency& dependency : service.dependencies) {
      for (Container& other : project_.containers) {
        if (other.service.name != dependency.service) continue;
        // Its kill would take this one along, or keep it from starting again.
        for (const char* key : {"pid", "ipc"}) {
          if (text_at(container.definition, key) != "service:" + dependency.service) continue;
          other.service.spared_from.insert(FaultType::kKill);
        }
        if (dependency.condition != Dependency::Condition::kCompleted) continue;
        other.is_job = true;
        other.service.spared_from = kAllFaults;
      }
    }
  }

  // The file does not give the subnet of an external network, so we take a wide one.
  void assign_addresses_of_unknown_subnets() {
    for (const auto& [network, fixed] : fixed_) {
      for (const auto& [address, owner] : fixed) {
        const auto is_it = [&](const std::string& given) {
          return Subnet(given).overlaps(Subnet(address));
        };
        if (llvm::any_of(project_.namespaces[owner].endpoints[network].addresses, is_it)) continue;
        assign_addresses(network,
                         Subnet(address + (StringRef(address).contains(':') ? "/64" : "/16")));
      }
    }
  }

  // Those with no fixed address get the first free ones after the gateway's, as from the engine.
  void assign_addresses(const std::string& network, const Subnet& subnet) {
    const std::multimap<std::string, std::string>& fixed = fixed_[network];
    const auto is_taken = [&](const std::string& address) {
      return llvm::any_of(
          fixed, [&](const auto& entry) { return Subnet(entry.first).overlaps(Subnet(address)); });
    };
    uint64_t offset = 1;
    for (auto& [owner, space] : project_.namespaces) {
      if (!space.endpoints.contains(network)) continue;
      std::string address;
      for (const auto& [given, to] : fixed) {
        if (to == owner && subnet.overlaps(Subnet(given))) address = given;
      }
      while (address.empty()) {
        if (!is_taken(subnet.at(++offset))) address = subnet.at(offset);
      }
      space.endpoints[network].addresses.push_back(fmt::format("{}/{}", address, subnet.prefix()));
      if (StringRef(address).contains(':')) {
        // Not "all": eth0 could then reach the host's link-local address.
        space.definition["sysctls"]["net.ipv6.conf.default.disable_ipv6"] = "0";
        space.definition["sysctls"]["net.ipv6.conf.lo.disable_ipv6"] = "0";
      }
    }
  }

  // A read-only mount needs the copy too if it shows a place that another mount writes to, and the
  // engine would make a missing source among the user's files.
  void choose_what_to_copy() {
    std::set<std::string> wanted;
    std::vector<Mount*> binds;
    for (Container& container : project_.containers) {
      for (Mount& bind : container.binds) {
        std::error_code error;
        if (bind.source == "/" ||
            llvm::any_of(std::array{"/proc", "/sys"},
                         [&](const char* folder) { return is_within(bind.source, folder); }) ||
            bind.source == "/dev" || host::is_other(bind.source, error)) {
          bind.is_read_only = true;
          continue;
        }
        binds.push_back(&bind);
        if (!bind.is_read_only || is_missing(bind.source)) wanted.insert(bind.source);
      }
    }
    for (const Mount* bind : binds) {
      const auto is_inside = [&](const std::string& path) { return is_within(path, bind->source); };
      if (llvm::any_of(wanted, is_inside)) wanted.insert(bind->source);
    }
    for (const std::string& path : wanted) {
      if (!is_copied(project_, path)) project_.copied_paths.insert(path);
    }
  }

  const Tools& tools_;
  const json config_;
  const json& services_;
  Project project_;
  std::map<std::string, std::multimap<std::string, std::string>> fixed_;  // network, address, owner
};

}  // namespace

bool is_missing(const std::string& path) {
  std::error_code error;
  return !host::exists(path, error) && !error;
}

bool is_copied(const Project& project, std::string_view path) {
  return llvm::any_of(project.copied_paths,
                      [&](const std::string& copied) { return is_within(path, copied); });
}

Project load_project(const Tools& tools, std::span<const std::string> files) {
  return Loader(tools, read_config(tools, files)).load();
}

}  // namespace assertcat::run::compose

#include "run/backends/compose/timeline_project.h"

#include <sys/stat.h>

#include <filesystem>
#include <random>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include "run/backends/compose/config.h"
#include "run/backends/compose/guest.h"
#include "run/backends/compose/subnet.h"
#include "run/system.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

constexpr size_t kMaxNamespaces = 250;
// In the data folder, where no service can have such a name.
constexpr std::string_view kCopies = "@binds";

std::vector<Subnet> subnets_in_use(const Docker& docker, const Project& project) {
  std::vector<Subnet> subnets;
  for (const json& network : docker.call("GET /networks").require("list the networks")) {
    for (const json& pool : member(member(network, "IPAM"), "Config")) {
      if (!text_at(pool, "Subnet").empty()) subnets.emplace_back(text_at(pool, "Subnet"));
    }
  }
  for (const auto& [owner, space] : project.namespaces) {
    for (const auto& [network, endpoint] : space.endpoints) {
      for (const std::string& address : endpoint.addresses) subnets.emplace_back(address);
    }
  }
  return subnets;
}

// At random, so that timelines need not agree. The host gets no route to it.
Subnet take_free_subnet(std::vector<Subnet>& taken) {
  std::random_device random;
  for (int tries = 0; tries < 1000; ++tries) {
    const unsigned bits = random();
    const Subnet subnet(tries < 500 ? fmt::format("10.{}.{}.0/24", bits & 255, bits >> 24)
                                    : fmt::format("172.{}.{}.0/24", 16 + (bits & 15), bits >> 24));
    if (llvm::none_of(taken, [&](const Subnet& other) { return other.overlaps(subnet); })) {
      return taken.emplace_back(subnet);
    }
  }
  throw Error("the Docker engine has no free subnet left");
}

// Compose prints them as NAME=ADDRESS, as NAME:ADDRESS, or as a mapping.
std::string lines_of_extra_hosts(const json& hosts) {
  std::string lines;
  for (const auto& [key, value] : hosts.items()) {
    const std::string entry = (hosts.is_object() ? key + '=' : "") + value.get<std::string>();
    const size_t separator = entry.find_first_of("=:");
    lines += fmt::format("{} {}\n", entry.substr(separator + 1), entry.substr(0, separator));
  }
  return lines;
}

// Whether a service gives that config or secret a mode with which it can be executed.
bool is_run(const Project& project, const std::string& section, const std::string& name) {
  return llvm::any_of(project.containers, [&](const Container& container) {
    return llvm::any_of(member(container.definition, section), [&](const json& use) {
      const json& given = member(use, "mode");
      unsigned mode = given.is_number() ? given.get<unsigned>() : 0;
      llvm::to_integer(text_at(use, "mode"), mode, 8);
      return text_at(use, "source") == name && (mode & 0111) != 0;
    });
  });
}

}  // namespace

json bind_of(const std::string& source, std::string_view target, bool is_read_only) {
  json bind = {
      {"type", "bind"}, {"source", source}, {"target", target}, {"read_only", is_read_only}};
  // Unless a mount has such an option, Compose joins its parts with colons. This is the default.
  if (source.find(':') != source.npos) bind["bind"]["propagation"] = "rprivate";
  return bind;
}

TimelineProject::TimelineProject(const Session& session, uint64_t number, std::string data)
    : session_(session),
      project_(session.project()),
      name_(fmt::format("{}{}-{}", kNamePrefix, session.id(), number)),
      data_(std::move(data)) {}

TimelineProject::~TimelineProject() {
  // A failed timeline's folder gets passed around.
  std::error_code ignored;
  std::filesystem::remove_all(join_path(data_, "@secrets"), ignored);
  try {
    remove_labelled(session_.docker(), fmt::format("{}={}", kTimelineLabel, name_));
  } catch (const std::exception&) {
    return;  // The session tries again.
  }
}

std::string TimelineProject::shared_folder(const std::string& service) const {
  return join_path(data_, service);
}

std::string TimelineProject::container_path(const std::string& service) const {
  return fmt::format("/containers/{}-{}", name_, service);
}

std::string TimelineProject::holder_of(const std::string& network_namespace) {
  return network_namespace + ".holder";
}

json TimelineProject::labels() const {
  return {{kRunLabel, session_.id()}, {kTimelineLabel, name_}};
}

// They lie in the data folder, so that those of a failed timeline can be looked at.
// The helper makes them, as a new volume is root's whoever asked for it.
json TimelineProject::volumes(const Helper& helper) const {
  json all = json::object();
  for (const auto& [name, options] : project_.volumes.items()) {
    const std::string folder = join_path(data_, "@volumes/" + name);
    if (options.is_null()) helper.make_folder("@volumes/" + name);
    all[name] = {
        {"labels", labels()},
        {"driver_opts",
         options.is_null() ? json{{"type", "none"}, {"o", "bind"}, {"device", folder}} : options}};
  }
  return all;
}

// The engine's name server knows nothing of the fixed addresses. Gives a mount, or null.
json TimelineProject::hosts_file_for(const std::string& owner) const {
  const NetworkNamespace& own = project_.namespaces.at(owner);
  std::string lines;
  for (const auto& [network, own_endpoint] : own.endpoints) {
    for (const auto& [name, space] : project_.namespaces) {
      const auto endpoint = space.endpoints.find(network);
      if (endpoint == space.endpoints.end()) continue;
      for (const llvm::StringRef address : endpoint->second.addresses) {
        lines += fmt::format("{} {}\n", address.split('/').first.str(),
                             llvm::join(endpoint->second.names, " "));
      }
    }
  }
  if (lines.empty()) return nullptr;
  const std::string path = join_path(data_, "@hosts/" + owner);
  write_file_atomically(path, "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n" +
                                  lines_of_extra_hosts(member(own.definition, "extra_hosts")) +
                                  lines);
  checked(chmod(path.c_str(), 0644), "write " + path);
  return bind_of(path, "/etc/hosts", false);
}

json TimelineProject::define(const Container& container, const json& additions) const {
  json definition = container.definition;
  json& mounts = definition["volumes"];
  for (const Mount& bind : container.binds) {
    std::string source = bind.source;
    if (is_copied(project_, source)) source.insert(0, join_path(data_, kCopies));
    mounts.push_back(bind_of(source, bind.target, bind.is_read_only));
  }
  json ours = additions["volumes"];
  ours.push_back(bind_of(shared_folder(container.service.name), kSharedFolder, false));
  for (const json& mount : ours) {
    mounts.erase(
        std::remove_if(mounts.begin(), mounts.end(),
                       [&](const json& each) { return each["target"] == mount["target"]; }),
        mounts.end());
    mounts.push_back(mount);
  }
  const json hosts = hosts_file_for(container.service.network_namespace);
  if (!hosts.is_null() &&
      llvm::none_of(mounts, [&](const json& each) { return each["target"] == hosts["target"]; })) {
    mounts.push_back(hosts);
  }
  definition["environment"].update(additions["environment"]);
  if (namespace_of(container).is_held) {
    definition["network_mode"] = "service:" + holder_of(container.service.network_namespace);
  }
  return definition;
}

// Compose would copy these into a container only if it started that itself.
void TimelineProject::write_inline_files(json& config, const std::string& section) const {
  if (!config.contains(section)) return;
  for (const auto& [name, entry] : config[section].items()) {
    if (!entry.contains("content")) continue;
    const std::string path = join_path(data_, fmt::format("@{}/{}", section, name));
    write_file_atomically(path, text_at(entry, "content"));
    checked(chmod(path.c_str(), is_run(project_, section, name) ? 0555 : 0444), "write " + path);
    entry = {{"file", path}};
  }
}

void TimelineProject::add_networks(json& config) const {
  if (project_.namespaces.size() > kMaxNamespaces) {
    throw Error(fmt::format("a run takes at most {} containers", kMaxNamespaces));
  }
  std::vector<Subnet> taken = subnets_in_use(session_.docker(), project_);
  std::map<std::string, Subnet> subnets;
  uint64_t offset = 1;
  for (const auto& [owner, space] : project_.namespaces) {
    json& definition = config["services"][space.is_held ? holder_of(owner) : owner];
    if (space.is_held) {
      definition = {{"image", space.image},
                    {"entrypoint", json::array({kProgram, kGuestCommand, kHolderRole})},
                    {"healthcheck", {{"disable", true}}},
                    {"volumes", json::array()}};
    }
    definition.update(space.definition, /*merge_objects=*/true);
    if (space.endpoints.empty()) definition["network_mode"] = "none";
    // Or the engine would pass names that it does not know to the host's name server.
    if (member(definition, "dns").empty()) definition["dns"] = json::array({"127.0.0.1"});
    ++offset;
    for (const auto& [network, endpoint] : space.endpoints) {
      if (!subnets.contains(network)) subnets.emplace(network, take_free_subnet(taken));
      // With its address fixed, a container has the same one after a restart.
      definition["networks"][network] = {{"aliases", endpoint.names},
                                         {"ipv4_address", subnets.at(network).at(offset)}};
      // The hosts file cannot hold the default name, which is the container's id.
      if (!endpoint.addresses.empty()) definition.emplace("hostname", *endpoint.names.begin());
    }
  }
  for (const auto& [network, subnet] : subnets) {
    // An internal network still reaches the host, unless the host has no address on it.
    config["networks"][network] = {
        {"internal", true},
        {"labels", labels()},
        {"driver_opts", {{"com.docker.network.bridge.inhibit_ipv4", "true"}}},
        {"ipam", {{"config", json::array({{{"subnet", subnet.at(0) + "/24"}}})}}}};
  }
}

void TimelineProject::create(const Helper& helper, const json& additions) const {
  for (const std::string& path : project_.copied_paths) {
    helper.copy(path, std::string(kCopies) + path);
  }
  json config = project_.shared;
  write_inline_files(config, "secrets");
  write_inline_files(config, "configs");
  config["volumes"] = volumes(helper);
  for (const Container& container : project_.containers) {
    for (const Mount& bind : container.binds) {
      if (is_missing(bind.source)) helper.make_folder(std::string(kCopies) + bind.source);
    }
    config["services"][container.service.name] =
        define(container, additions[container.service.name]);
  }
  add_networks(config);
  for (const auto& [service, definition] : config["services"].items()) {
    definition["container_name"] = fmt::format("{}-{}", name_, service);
    definition["labels"].update(labels());
    definition["logging"] = {{"driver", "none"}};
    definition["volumes"].push_back(bind_of(session_.program(), kProgram, true));
  }
  create_in_rounds(std::move(config));
}

// Compose 1 silently ignores "service:NAME" unless that service is running, and would use the
// engine's default network. "container:NAME" only needs it to exist, so it gets an earlier round.
void TimelineProject::create_in_rounds(json config) const {
  const std::string file = join_path(data_, "@compose.json");
  // It holds the values of the user's variables, and run folders are passed around.
  const auto remove_file = llvm::make_scope_exit([&] { std::remove(file.c_str()); });
  const json all = std::exchange(config["services"], json::object());
  while (config["services"].size() < all.size()) {
    const json earlier = config["services"];
    for (const auto& [service, original] : all.items()) {
      json definition = original;
      bool is_due = llvm::all_of(member(original, "volumes_from"), [&](const std::string& other) {
        return earlier.contains(other.substr(0, other.find(':')));
      });
      for (const char* key : {"network_mode", "pid", "ipc"}) {
        const std::string mode = text_at(original, key);
        if (!mode.starts_with("service:")) continue;
        const std::string other = mode.substr(mode.find(':') + 1);
        is_due &= earlier.contains(other);
        definition[key] = fmt::format("container:{}-{}", name_, other);
      }
      if (is_due) config["services"][service] = std::move(definition);
    }
    if (config["services"].size() == earlier.size()) {
      throw Error("the services' pid, ipc and volumes_from lead in a circle");
    }
    write_file_atomically(file, config_text(config));
    session_.tools().compose(
        {"-p", name_, "-f", file, "up", "--no-start", "--no-build", "--no-recreate"},
        "make the containers");
  }
}

}  // namespace assertcat::run::compose

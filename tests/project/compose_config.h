// Brings our reading of a compose file, and that of `docker compose config`, into one form.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "project/compose/model.h"

namespace assertcat::compose {

using nlohmann::json;

inline json comparable(const Value& value) { return value.text; }
inline json comparable(const Words& words) { return words.words; }
inline json comparable(const Build& build);

template <class T>
json comparable(const std::optional<T>& value) {
  return value ? comparable(*value) : json();
}

template <class T>
json comparable(const std::map<std::string, T, std::less<>>& values) {
  json all;
  for (const auto& [name, value] : values) all[name] = comparable(value);
  return all;
}

inline json comparable(const std::vector<Value>& values) {
  json all;
  for (const Value& value : values) all.push_back(value.text);
  return all;
}

inline json comparable(const Build& build) {
  json args;
  for (const auto& [name, value] : build.args) {
    if (value) args[name] = value->text;
  }
  const json usual = build.dockerfile_inline ? json() : json("Dockerfile");
  return {{"context", build.context.text},
          {"dockerfile", build.dockerfile ? comparable(build.dockerfile) : usual},
          {"dockerfile_inline", comparable(build.dockerfile_inline)},
          {"target", comparable(build.target)},
          {"args", args},
          {"tags", comparable(build.tags)},
          {"additional_contexts", comparable(build.additional_contexts)}};
}

inline json comparable(const Service& service) {
  constexpr std::array kTypes = {"bind", "volume", "tmpfs", "configs", "secrets", "other"};
  json all = {{"image", comparable(service.image)},
              {"build", comparable(service.build)},
              {"entrypoint", comparable(service.entrypoint)},
              {"command", comparable(service.command)},
              {"user", comparable(service.user)},
              {"working_dir", comparable(service.working_dir)},
              {"hostname", comparable(service.hostname)},
              {"container_name", comparable(service.container_name)},
              {"platform", comparable(service.platform)},
              {"pull_policy", comparable(service.pull_policy)},
              {"network_mode", comparable(service.network_mode)},
              {"logging", comparable(service.logging_driver)},
              {"environment", comparable(service.environment)},
              {"labels", comparable(service.labels)},
              {"profiles", comparable(service.profiles)},
              {"mounts", nullptr},
              {"networks", nullptr}};
  for (const Mount& mount : service.mounts) {
    all["mounts"][mount.target] = {kTypes.at(static_cast<size_t>(mount.type)), mount.source,
                                   mount.is_read_only};
  }
  for (const auto& [name, aliases] : service.networks) all["networks"][name] = comparable(aliases);
  if (service.networks.empty() && !service.network_mode) all["networks"]["default"] = nullptr;
  return all;
}

inline json comparable(const System& system) {
  json all;
  for (const Service& service : system.services) all[service.name] = comparable(service);
  return all;
}

// The same of the output of `config --format json`, in which each dollar sign is doubled.
inline json comparable_config(std::string text) {
  for (size_t at = text.find("$$"); at != std::string::npos; at = text.find("$$", at + 1))
    text.erase(at, 1);
  json config = json::parse(text);
  json all;
  for (const auto& [name, given] : config["services"].items()) {
    json service = comparable(Service());
    for (const auto& [key, value] : service.items()) value = given[key];
    service["logging"] = given["logging"]["driver"];
    for (const auto& [network, value] : service["networks"].items()) value = json(value["aliases"]);
    if (!given["build"].is_null()) {
      service["build"] = comparable(Build());
      for (const auto& [key, value] : service["build"].items()) value = given["build"][key];
    }
    json& mounts = service["mounts"];
    for (json& mount : given["volumes"]) {
      mounts[mount.value("target", "")] = {mount["type"], mount.value("source", ""),
                                           mount.value("read_only", false)};
    }
    for (const std::string mount : given["tmpfs"])
      mounts[mount.substr(0, mount.find(':'))] = {"tmpfs", "", false};
    for (const std::string list : {"configs", "secrets"}) {
      for (json& mount : given[list]) {
        std::string target = mount.value("target", mount.value("source", ""));
        if (!target.starts_with('/')) target.insert(0, list == "secrets" ? "/run/secrets/" : "/");
        mounts[target] = {list, mount["source"], true};
      }
    }
    all[name] = service;
  }
  return all;
}

}  // namespace assertcat::compose

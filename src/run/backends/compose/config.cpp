#include "run/backends/compose/config.h"

#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "project/compose/compose.h"
#include "source/yaml.h"
#include "support/error.h"
#include "trees/disk/disk.h"

namespace assertcat::run::compose {
namespace {

// Compose 1 prints the text "1e3" without quotes, as its YAML has no such number.
void keep_text(yaml::Node& node, bool is_text) {
  constexpr std::array<std::string_view, 8> kTexts = {
      "environment", "labels", "command", "entrypoint", "test", "hostname", "aliases", "image"};
  if (is_text && node.is(yaml::Node::Type::kScalar)) node.is_plain = false;
  for (yaml::Node& child : node.children) {
    keep_text(child, is_text || llvm::is_contained(kTexts, child.key));
  }
}

void replace_in_strings(json& value, llvm::StringRef from, llvm::StringRef to) {
  if (value.is_string()) {
    const std::string text = value;
    value = llvm::join(llvm::to_vector(llvm::split(text, from)), to);
  } else if (value.is_structured()) {
    for (json& child : value) replace_in_strings(child, from, to);
  }
}

json long_form_of(const json& volume) {
  if (!volume.is_string()) return volume;
  const std::string text = volume;
  const auto parts = llvm::to_vector(llvm::split(text, ':'));
  if (parts.size() == 1) return {{"type", "volume"}, {"target", text}};
  return {{"type", text.starts_with('/') ? "bind" : "volume"},
          {"source", parts[0].str()},
          {"target", parts[1].str()},
          {"read_only", parts.size() > 2 && llvm::is_contained(llvm::split(parts[2], ','), "ro")}};
}

// The shell's, over those of `.env`.
Environment variables_for(const Tools& tools, const std::string& file) {
  const std::string folder = std::filesystem::absolute(file).lexically_normal().parent_path();
  Environment all = tools.environment();
  for (const auto& [name, value] : assertcat::compose::read_variables(Disk(), folder)) {
    all.try_emplace(name, value.text);
  }
  return all;
}

// Compose would look them up only as it starts a container.
void fill_in_contents(json& config, const Environment& variables) {
  for (const char* section : {"secrets", "configs"}) {
    if (!config.contains(section)) continue;
    for (const auto& [name, entry] : config[section].items()) {
      const std::string variable = text_at(entry, "environment");
      if (variable.empty() || entry.contains("content")) continue;
      if (!variables.contains(variable)) {
        throw Error(
            fmt::format("{} in {} needs the variable {}; export it", name, section, variable));
      }
      entry["content"] = variables.at(variable);
    }
  }
}

// What Compose 1 leaves undone.
void complete(json& config, const Environment& variables, const std::string& file) {
  std::string name = variable_in(variables, "COMPOSE_PROJECT_NAME");
  if (name.empty())
    name = std::filesystem::absolute(file).lexically_normal().parent_path().filename();
  std::erase_if(name, [](char c) { return !llvm::isAlnum(c) && c != '-' && c != '_'; });
  config["name"] = llvm::StringRef(name).lower();

  const std::string profiles = variable_in(variables, "COMPOSE_PROFILES");
  json active = json::object();
  for (const auto& [key, service] : config["services"].items()) {
    const json& own = member(service, "profiles");
    const bool is_on =
        own.empty() || llvm::any_of(own, [&](const json& profile) {
          return llvm::is_contained(llvm::split(profiles, ','), profile.get<std::string>());
        });
    if (is_on) active[key] = service;
  }
  config["services"] = std::move(active);
}

// Each hook becomes a job that the next one, or the service, waits for.
void add_pre_start_jobs(json& config) {
  const json services = config["services"];
  for (const auto& [name, service] : services.items()) {
    json& waiting = config["services"][name];
    waiting.erase("pre_start");
    int number = 0;
    for (const json& hook : member(service, "pre_start")) {
      json job = {{"image", service.value("image", text_at(config, "name") + '-' + name)},
                  {"volumes_from", json::array({name})}};
      for (const char* key : {"environment", "working_dir", "network_mode", "depends_on"}) {
        if (waiting.contains(key)) job[key] = waiting[key];
      }
      if (!hook.contains("image") && service.contains("user")) job["user"] = service["user"];
      for (const auto& [network, how] : member(service, "networks").items()) {
        job["networks"][network] = nullptr;
      }
      job.update(hook, /*merge_objects=*/true);
      job.erase("per_replica");
      const std::string job_name = fmt::format("{}-pre-start-{}", name, ++number);
      waiting["depends_on"][job_name]["condition"] = "service_completed_successfully";
      config["services"][job_name] = std::move(job);
    }
  }
}

}  // namespace

json read_config(const Tools& tools, std::span<const std::string> files) {
  std::vector<std::string> arguments;
  for (const std::string& file : files) {
    if (!std::filesystem::is_regular_file(file)) {
      throw Error(fmt::format("--compose takes a compose file, and {} is none", file));
    }
    arguments.insert(arguments.end(), {"-f", file});
  }
  arguments.emplace_back("config");
  yaml::Stream stream = yaml::parse(tools.compose(arguments, "read " + files.front()));
  if (stream.documents.empty()) {
    throw Error(fmt::format("cannot read what Compose makes of {}: {}", files.front(),
                            stream.fault ? stream.fault->cause : "it is empty"));
  }
  for (yaml::Node& section : stream.documents[0].children) {
    for (yaml::Node& entry : section.children) keep_text(entry, false);
  }
  json config = yaml::to_json(stream.documents[0]);
  replace_in_strings(config, "$$", "$");
  const Environment variables = variables_for(tools, files.front());
  if (!config.contains("name")) complete(config, variables, files.front());
  fill_in_contents(config, variables);
  if (config["services"].empty()) throw Error(files.front() + " has no service");
  add_pre_start_jobs(config);
  for (json& service : config["services"]) {
    for (json& volume : service["volumes"]) volume = long_form_of(volume);
  }
  return config;
}

std::string config_text(json config) {
  replace_in_strings(config, "$", "$$");
  return config.dump(1) + '\n';
}

}  // namespace assertcat::run::compose

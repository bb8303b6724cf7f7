#include "project/compose/service.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "trees/path.h"

namespace assertcat::compose {
namespace {

using yaml::Node;
using enum Node::Type;
using enum Mount::Type;

void merge_list(const Fields& fields, const Node* node, std::vector<Value>& values) {
  if (node != nullptr && replaces(*node)) values.clear();
  std::set<std::string> seen;
  for (const Value& value : values) seen.insert(value.text);
  for (const Node& item : Fields::items(node)) {
    Value value = fields.value(item);
    if (seen.insert(value.text).second) values.push_back(std::move(value));
  }
}

void merge_build(const Fields& fields, const Node& node, std::optional<Build>& build) {
  if (replaces(node)) build.reset();
  if (is_reset(node) || node.is(kNull)) return;
  const Location location = fields.location_of(node);
  if (!build) build = Build{.location = location, .context = {"", location}};
  if (node.is(kScalar)) {
    build->context = fields.as_path(fields.value(node));
    return;
  }
  for (const Node& member : fields.members(&node)) {
    if (member.key == "context") {
      const std::optional<Value> context = fields.optional(&member);
      build->context = context ? fields.as_path(*context) : Value{"", location};
    }
    if (member.key == "dockerfile") build->dockerfile = fields.non_empty(&member);
    if (member.key == "dockerfile_inline") build->dockerfile_inline = fields.optional(&member);
    if (member.key == "target") build->target = fields.non_empty(&member);
    if (member.key == "tags") merge_list(fields, &member, build->tags);
    if (member.key == "args") fields.merge_pairs(member, build->args);
    if (member.key != "additional_contexts") continue;
    fields.merge_pairs(member, build->additional_contexts);
    for (auto& [name, context] : build->additional_contexts) {
      if (!context.text.starts_with("service:")) context = fields.as_path(context);
    }
  }
}

// What every form of mount takes from its source and its target.
Mount mount_of(const Fields& fields, Mount::Type type, Value source, const Value& target) {
  Mount mount{.type = type,
              .target = absolute_path("", target.text),
              .location = source.location.line > 0 ? source.location : target.location,
              .lacks_variable = source.lacks_variable || target.lacks_variable};
  mount.is_relative = type == kBind && source.text.find_first_of("/~") != 0;
  mount.source = type == kBind ? fields.as_path(std::move(source)).text : source.text;
  return mount;
}

Mount read_volume(const Fields& fields, const Node& node) {
  if (node.is(kMapping)) {
    const Mount::Type type = llvm::StringSwitch<Mount::Type>(fields.required(node, "type").text)
                                 .Case("bind", kBind)
                                 .Case("volume", kVolume)
                                 .Case("tmpfs", kTmpfs)
                                 .Default(kOther);
    Mount mount = mount_of(fields, type, fields.optional(node.find("source")).value_or(Value()),
                           fields.required(node, "target"));
    mount.is_read_only = fields.flag(node.find("read_only"));
    return mount;
  }
  const Value whole = fields.value(node);
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(whole.text).split(parts, ':');
  if (parts.size() == 1) return mount_of(fields, kVolume, {}, whole);
  Mount mount = mount_of(fields, parts[0].find_first_of("./~") == 0 ? kBind : kVolume,
                         {parts[0].str(), whole.location, whole.lacks_variable}, {parts[1].str()});
  mount.is_read_only = parts.size() > 2 && llvm::is_contained(llvm::split(parts[2], ','), "ro");
  return mount;
}

Mount read_mount(const Fields& fields, Mount::Type list, const Node& node) {
  if (list == kVolume) return read_volume(fields, node);
  if (list == kTmpfs) {
    Value target = fields.value(node);
    target.text = target.text.substr(0, target.text.find(':'));
    return mount_of(fields, kTmpfs, {}, target);
  }
  const Value source = node.is(kMapping) ? fields.required(node, "source") : fields.value(node);
  Value target = fields.optional(node.find("target")).value_or(source);
  target.text = join_path(list == kSecret ? "/run/secrets" : "/", target.text);
  Mount mount = mount_of(fields, list, source, target);
  mount.is_read_only = true;
  return mount;
}

// `list` is kVolume for `volumes`, whatever the types in it.
void merge_mounts(const Fields& fields, Mount::Type list, const Node& node,
                  std::vector<Mount>& mounts) {
  if (replaces(node)) {
    std::erase_if(mounts, [&](const Mount& mount) {
      return (mount.type == kBind || mount.type == kOther ? kVolume : mount.type) == list;
    });
  }
  std::map<std::string, size_t> by_target;
  for (size_t index = 0; index < mounts.size(); ++index) by_target[mounts[index].target] = index;
  for (const Node& item : Fields::items(&node)) {
    Mount mount = read_mount(fields, list, item);
    const auto [entry, is_new] = by_target.try_emplace(mount.target, mounts.size());
    (is_new ? mounts.emplace_back() : mounts[entry->second]) = std::move(mount);
  }
}

void merge_env_files(const Fields& fields, const Node& node, std::vector<EnvFile>& files) {
  if (replaces(node)) files.clear();
  std::map<std::string, size_t> by_path;
  for (size_t index = 0; index < files.size(); ++index) by_path[files[index].path.text] = index;
  for (const Node& item : Fields::items(&node)) {
    const std::optional<Value> format = fields.optional(item.find("format"));
    EnvFile file = {
        fields.as_path(item.is(kMapping) ? fields.required(item, "path") : fields.value(item)),
        fields.flag(item.find("required"), true), format && format->text == "raw"};
    if (file.path.text == kNoFile) continue;
    // One that is named again keeps its first place.
    const auto [entry, is_new] = by_path.try_emplace(file.path.text, files.size());
    (is_new ? files.emplace_back() : files[entry->second]) = std::move(file);
  }
}

// Of an entry in a mapping or in a list of names.
Value name_of(const Fields& fields, const Node& all, const Node& entry) {
  return all.is(kMapping) ? Value{entry.key, fields.location_of(entry)} : fields.value(entry);
}

void merge_dependencies(const Fields& fields, const Node& node,
                        std::map<std::string, Dependency>& dependencies) {
  if (replaces(node)) dependencies.clear();
  if (is_reset(node)) return;
  for (const Node& entry : node.children) {
    const auto [name, location, lacks_variable] = name_of(fields, node, entry);
    dependencies[name] = {location, fields.flag(entry.find("required"), true), lacks_variable};
    if (is_reset(entry)) dependencies.erase(name);
  }
}

void merge_networks(const Fields& fields, const Node& node, Service& service) {
  if (replaces(node)) service.networks.clear();
  if (is_reset(node)) return;
  for (const Node& network : node.children) {
    const auto [name, location, lacks_variable] = name_of(fields, node, network);
    service.lacks_network |= lacks_variable;
    if (replaces(network)) service.networks.erase(name);
    if (!is_reset(network)) merge_list(fields, network.find("aliases"), service.networks[name]);
  }
}

}  // namespace

void merge_service(const Fields& fields, const Node& definition, Service& service) {
  for (const Node& node : fields.members(&definition)) {
    const std::string& key = node.key;
    std::optional<Value>* text = llvm::StringSwitch<std::optional<Value>*>(key)
                                     .Case("image", &service.image)
                                     .Case("user", &service.user)
                                     .Case("working_dir", &service.working_dir)
                                     .Case("hostname", &service.hostname)
                                     .Case("container_name", &service.container_name)
                                     .Case("platform", &service.platform)
                                     .Case("pull_policy", &service.pull_policy)
                                     .Case("network_mode", &service.network_mode)
                                     .Case("scale", &service.replicas)
                                     .Default(nullptr);
    if (text != nullptr) *text = fields.non_empty(&node);
    if (key == "build") merge_build(fields, node, service.build);
    if (key == "entrypoint") service.entrypoint = fields.words(node);
    if (key == "command") service.command = fields.words(node);
    if (key == "environment") fields.merge_pairs(node, service.environment);
    if (key == "env_file") merge_env_files(fields, node, service.env_files);
    if (key == "labels") fields.merge_pairs(node, service.labels);
    if (key == "label_file") merge_env_files(fields, node, service.label_files);
    if (key == "depends_on") merge_dependencies(fields, node, service.depends_on);
    if (key == "deploy" && (replaces(node) || node.find("replicas") != nullptr))
      service.replicas = is_reset(node) ? std::nullopt : fields.optional(node.find("replicas"));
    if (key == "links") merge_list(fields, &node, service.links);
    if (key == "volumes_from") merge_list(fields, &node, service.volumes_from);
    if (key == "profiles") merge_list(fields, &node, service.profiles);
    if (key == "networks") merge_networks(fields, node, service);
    if (key == "volumes") merge_mounts(fields, kVolume, node, service.mounts);
    if (key == "tmpfs") merge_mounts(fields, kTmpfs, node, service.mounts);
    if (key == "configs") merge_mounts(fields, kConfig, node, service.mounts);
    if (key == "secrets") merge_mounts(fields, kSecret, node, service.mounts);
    if (key == "logging" && (replaces(node) || node.find("driver") != nullptr))
      service.logging_driver = is_reset(node) ? std::nullopt : fields.optional(node.find("driver"));
  }
}

}  // namespace assertcat::compose

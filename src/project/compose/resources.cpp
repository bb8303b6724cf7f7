#include "project/compose/resources.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace assertcat::compose {
namespace {

using yaml::Node;
using enum Mount::Type;

void merge_flag(const Fields& fields, const Node* node, std::optional<Location>& flag) {
  if (node == nullptr) return;
  flag.reset();
  if (node->is(Node::Type::kMapping) || fields.flag(node)) flag = fields.location_of(*node);
}

void merge(const Fields& fields, const Node& definition, Network& network) {
  merge_flag(fields, definition.find("internal"), network.internal);
  merge_flag(fields, definition.find("external"), network.external);
}

const Node* path_in(const Fields& fields, const Node& definition) {
  const Node* options = definition.find("driver_opts");
  if (options == nullptr) return definition.find("file");
  const std::optional<Value> flags = fields.optional(options->find("o"));
  const auto binds = [](llvm::StringRef flag) { return flag == "bind" || flag == "rbind"; };
  const std::string all = flags ? flags->text : "";
  return llvm::any_of(llvm::split(all, ','), binds) ? options->find("device") : nullptr;
}

void merge(const Fields& fields, const Node& definition, Resource& resource) {
  merge_flag(fields, definition.find("external"), resource.external);
  if (const std::optional<Value> path = fields.optional(path_in(fields, definition))) {
    resource.path = fields.as_path(*path);
    resource.is_relative = path->text.find_first_of("/~") != 0;
    if (path->text == kNoFile) resource.path.reset();
  }
}

template <class T>
void merge_section(const Fields& fields, const Node* section, std::map<std::string, T>& all) {
  if (section != nullptr && replaces(*section)) all.clear();
  for (const Node& definition : fields.members(section)) {
    if (replaces(definition)) all.erase(definition.key);
    if (is_reset(definition)) continue;
    std::ignore = fields.members(&definition);  // refuses any other form
    merge(fields, definition, all[definition.key]);
  }
}

}  // namespace

void merge_resources(const Fields& fields, const Node& document, System& system) {
  merge_section(fields, document.find("networks"), system.networks);
  merge_section(fields, document.find("volumes"), system.volumes);
  merge_section(fields, document.find("configs"), system.configs);
  merge_section(fields, document.find("secrets"), system.secrets);
}

const Resource* resource_of(const System& system, const Mount& mount) {
  const Resources* all = mount.type == kVolume   ? &system.volumes
                         : mount.type == kConfig ? &system.configs
                         : mount.type == kSecret ? &system.secrets
                                                 : nullptr;
  return all != nullptr && all->contains(mount.source) ? &all->at(mount.source) : nullptr;
}

void attach_resource(const System& system, Mount& mount) {
  const Resource* resource = resource_of(system, mount);
  if (resource == nullptr || !resource->path) return;
  if (mount.type != kVolume) {
    mount.file = resource->path;
    return;
  }
  mount.type = kBind;
  mount.source = resource->path->text;
  mount.location = resource->path->location;
  mount.lacks_variable |= resource->path->lacks_variable;
  mount.is_relative = resource->is_relative;
}

}  // namespace assertcat::compose

#include <llvm/ADT/StringExtras.h>

#include "project/compose/compose.h"
#include "source/yaml.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {

bool has_yaml_ending(std::string_view path) {
  return path.ends_with(".yaml") || path.ends_with(".yml");
}

bool has_default_name(std::string_view path) {
  const std::string_view name = file_name_of(path);
  const std::string_view stem = name.substr(0, name.rfind('.'));
  return stem == "compose" || stem == "docker-compose";
}

bool is_compose_file(std::string_view path, std::string_view bytes) {
  if (!has_yaml_ending(path)) return false;
  const std::string text = yaml::decode(bytes);
  const bool is_named = contains(file_name_of(path), "compose");
  if (!is_named && !(contains(text, "services") && contains(text, "image:"))) return false;
  bool follows_services = false;
  std::optional<size_t> margin;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    const llvm::StringRef content = line.ltrim();
    if (content.empty() || content.starts_with("#") || line.starts_with("---")) continue;
    // The `services` of a CI pipeline are a list.
    if (follows_services) return line.starts_with(" ") && !content.starts_with("-");
    if (!margin) margin = line.size() - content.size();
    if (line.size() - content.size() > *margin && !content.starts_with("\"services\"")) continue;
    const llvm::StringRef key = content.split(':').first.trim("{\"' ");
    if (is_named && (key == "services" || key == "include")) return true;
    follows_services = key == "services";
  }
  return false;
}

std::string find_override(const FileSystem& files, std::string_view path) {
  if (!has_default_name(path)) return "";
  for (const char* other : {"compose.override.yml", "compose.override.yaml",
                            "docker-compose.override.yml", "docker-compose.override.yaml"}) {
    std::string candidate = join_path(parent_of(path), other);
    if (resolve(files, candidate)) return candidate;
  }
  return "";
}

}  // namespace assertcat::compose

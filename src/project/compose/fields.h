// The forms that a compose file's fields take. Reading one interpolates it, and throws Fault if it
// has another form.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "project/compose/model.h"
#include "project/compose/variables.h"
#include "source/yaml.h"

namespace assertcat::compose {

[[nodiscard]] std::string absolute_path(std::string_view folder, std::string_view path);

// A URL, or an address of Git's.
[[nodiscard]] bool is_remote(std::string_view path);

// What people name where Compose wants a file and they have none.
inline constexpr std::string_view kNoFile = "/dev/null";

// The tags by which an override takes a field away, or replaces it instead of merging.
[[nodiscard]] inline bool is_reset(const yaml::Node& node) { return node.tag == "!reset"; }
[[nodiscard]] inline bool replaces(const yaml::Node& node) {
  return is_reset(node) || node.tag == "!override";
}

// Reads the nodes of one file.
struct Fields {
  std::string file;
  std::string folder;  // that its paths are relative to
  const Values& variables;
  Budget& budget;

  [[nodiscard]] Location location_of(const yaml::Node& node) const;
  [[noreturn]] void refuse(const yaml::Node& node, std::string_view expected) const;

  // Adds to `unset` the variables that it lacks.
  [[nodiscard]] Value value(const yaml::Node& node, std::vector<UnsetVariable>& unset) const;
  [[nodiscard]] Value value(const yaml::Node& node) const;
  [[nodiscard]] std::optional<Value> optional(const yaml::Node* node) const;
  // Compose takes an empty text for none.
  [[nodiscard]] std::optional<Value> non_empty(const yaml::Node* node) const;
  [[nodiscard]] Value required(const yaml::Node& mapping, std::string_view key) const;
  [[nodiscard]] bool flag(const yaml::Node* node, bool otherwise = false) const;
  [[nodiscard]] Value as_path(Value value) const;

  [[nodiscard]] std::span<const yaml::Node> members(const yaml::Node* mapping) const;
  // Of a list. Anything else stands for a list of one.
  [[nodiscard]] static std::span<const yaml::Node> items(const yaml::Node* node);
  // A list, or a text that is split as a shell would.
  [[nodiscard]] std::optional<Words> words(const yaml::Node& node) const;
  // From a mapping, or a list of NAME=VALUE.
  void merge_pairs(const yaml::Node& node, OptionalValues& pairs) const;
  void merge_pairs(const yaml::Node& node, Values& pairs) const;
};

}  // namespace assertcat::compose

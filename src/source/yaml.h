// YAML as a small tree that owns its text. Aliases and merge keys are expanded, and each copy keeps
// the position of what its anchor names: the place that a user would edit.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "model/catalog.h"

namespace assertcat::yaml {

inline constexpr size_t kMaxBytes = size_t{1} << 20;
// These hold with the aliases expanded.
inline constexpr size_t kMaxDepth = 100;
inline constexpr size_t kMaxValues = 200'000;
inline constexpr size_t kMaxExpandedBytes = size_t{16} << 20;

struct Node {
  enum class Type : uint8_t { kNull, kScalar, kSequence, kMapping };

  Type type = Type::kNull;
  bool is_plain = false;  // a scalar with no quotes, which may be a number or a Boolean
  std::string text;       // of a scalar
  std::string tag;        // such as "!reset"
  Position position;
  std::vector<Node> children;  // items or members, in the order written; merged members come last
  // Of a member of a mapping.
  std::string key;
  Position key_position;

  [[nodiscard]] bool is(Type other) const { return type == other; }
  // Null where this is no mapping or lacks the key.
  [[nodiscard]] const Node* find(std::string_view name) const;
};

struct Fault {
  Position position;  // line 0 where it is the whole file
  std::string cause;  // a clause
  bool is_limit = false;
};

struct Stream {
  std::vector<Node> documents;  // none if there is a fault
  std::optional<Fault> fault;
};

// Takes a file's bytes: UTF-8, or UTF-16 with its byte order mark, with any line endings.
[[nodiscard]] Stream parse(std::string_view bytes);

// The text that parse() reads from those bytes, to which positions refer.
[[nodiscard]] std::string decode(std::string_view bytes);

// Plain scalars become numbers and Booleans as they do for Compose: `yes` stays text, `010` is 8.
[[nodiscard]] nlohmann::json to_json(const Node& node);

}  // namespace assertcat::yaml

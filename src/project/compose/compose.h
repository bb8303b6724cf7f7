// Reads compose files as `docker compose config` does on a machine whose shell sets no variable.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "project/compose/model.h"
#include "trees/file_system.h"

namespace assertcat::compose {

// For one system.
inline constexpr size_t kMaxFileReads = 1000;
inline constexpr size_t kMaxNesting = 32;  // of `include`, of `extends` and of ${A:-${B}}
inline constexpr size_t kMaxWorkBytes = size_t{64} << 20;

inline constexpr std::string_view kProfilesVariable = "COMPOSE_PROFILES";

[[nodiscard]] bool has_yaml_ending(std::string_view path);

// One that Compose looks for when it is given no -f.
[[nodiscard]] bool has_default_name(std::string_view path);

// Judges by the name and the top-level keys, without parsing, so that a broken one counts too.
[[nodiscard]] bool is_compose_file(std::string_view path, std::string_view bytes);

// The file that Compose merges into this one when it is given no -f, or "" if there is none.
[[nodiscard]] std::string find_override(const FileSystem& files, std::string_view path);

// `paths` are as for -f: a file, then its overrides. What is wrong with them is in `faults`.
[[nodiscard]] System read(const FileSystem& files, std::span<const std::string> paths,
                          std::set<std::string> assumed_profiles = {});

// Those of the `.env` in a folder, as far as it can be read.
[[nodiscard]] Values read_variables(const FileSystem& files, const std::string& folder);

}  // namespace assertcat::compose

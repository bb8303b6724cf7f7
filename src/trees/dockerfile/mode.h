// What chmod and chown do, and the flags of COPY that are named for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trees/dockerfile/file_tree.h"

namespace assertcat::dockerfile {

// The permissions after `chmod MODE`, with a umask of 022. None if MODE is not understood.
[[nodiscard]] std::optional<uint32_t> apply_mode(std::string_view mode, uint32_t permissions,
                                                 bool is_folder);

// `step` unsettles the entry's mode if MODE is not understood.
void set_mode(const FileTree& files, Entry& entry, std::string_view mode, const Step* step);

// The number of the user in NAME or NAME:GROUP.
[[nodiscard]] uint32_t owner_named(std::string_view name);

// With `sets_group`, a user alone stands for the group too.
void set_owner(Entry& entry, std::string_view owner, bool sets_group);

}  // namespace assertcat::dockerfile

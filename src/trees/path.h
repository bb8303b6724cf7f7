// Paths inside a scanned tree.
#pragma once

#include <string>
#include <string_view>

#include "trees/file_system.h"

namespace assertcat {

// `name` alone if it is absolute or `folder` is empty.
[[nodiscard]] std::string join_path(std::string_view folder, std::string_view name);
// "/" for the root and its children, "" for a bare name.
[[nodiscard]] std::string_view parent_of(std::string_view path);
[[nodiscard]] std::string_view file_name_of(std::string_view path);
// With its dot; "" if there is none.
[[nodiscard]] std::string_view extension_of(std::string_view path);
// True also for the folder itself.
[[nodiscard]] bool is_within(std::string_view path, std::string_view folder);

enum class FollowLast { kYes, kNo };

struct Resolved {
  std::string path;  // with no link in it, unless the last was not to be followed
  FileStatus status;
};

// Follows links as Linux would if the tree were the root: ".." stops there and absolute targets
// start there. With kNo, a link at the end stays unfollowed even if "/" or "/." trails it.
[[nodiscard]] ErrorOr<Resolved> resolve(const FileSystem& files, std::string_view path,
                                        FollowLast follow_last = FollowLast::kYes);

}  // namespace assertcat

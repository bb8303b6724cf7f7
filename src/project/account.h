// Whether an image's user may start a file, by the permission bits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trees/file_system.h"

namespace assertcat {

enum class Access : uint32_t { kExecute = 1, kRead = 4 };

// The default is root.
struct Account {
  uint32_t user = 0;
  std::vector<uint32_t> groups;

  [[nodiscard]] bool may(Access access, const FileStatus& status) const;
};

// `user` is as an image gives it: NAME or ID, perhaps with ":GROUP". Names are looked up in the
// tree's /etc/passwd and /etc/group; gives nothing for one that is not there.
[[nodiscard]] std::optional<Account> find_account(const FileSystem& files, std::string_view user);

}  // namespace assertcat

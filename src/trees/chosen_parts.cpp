#include "trees/chosen_parts.h"

#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat {

bool ChosenParts::lies_above_a_part(const std::string& path) const {
  const std::string prefix = join_path(path, "");
  const auto next = parts_.lower_bound(prefix);
  return next != parts_.end() && next->starts_with(prefix);
}

ErrorOr<std::vector<DirectoryEntry>> ChosenParts::list(const std::string& path) const {
  ErrorOr<std::vector<DirectoryEntry>> entries = ForwardingFileSystem::list(path);
  // Any other folder is in a part, or a part links to it.
  if (entries && is_within(path, folder_) && lies_above_a_part(path) &&
      !is_within_any(path, parts_)) {
    std::erase_if(*entries, [&](const DirectoryEntry& entry) {
      const std::string child = join_path(path, entry.name);
      return !parts_.contains(child) && !lies_above_a_part(child);
    });
  }
  return entries;
}

}  // namespace assertcat

#include "trees/git/renames.h"

#include <llvm/ADT/STLExtras.h>

#include "trees/path.h"

namespace assertcat::git {
namespace {

size_t count_below(const std::string& folder, const Entries& entries) {
  // '0' follows '/'.
  return std::distance(entries.lower_bound(folder + '/'), entries.lower_bound(folder + '0'));
}

}  // namespace

std::optional<std::string> earlier_name(const std::string& path, const Entries& before,
                                        const Entries& now) {
  const auto file = now.find(path);
  std::map<std::string, size_t> shared_names;
  for (const auto& [gone, entry] : before) {
    if (now.contains(gone)) continue;
    if (file != now.end() && file->second.id == entry.id) return gone;
    for (std::string_view above = parent_of(gone); !above.empty(); above = parent_of(above)) {
      if (now.contains(path + gone.substr(above.size()))) ++shared_names[std::string(above)];
    }
  }
  std::erase_if(shared_names, [&](const auto& each) { return count_below(each.first, now) > 0; });
  const auto best = llvm::max_element(shared_names, llvm::less_second());
  if (best == shared_names.end() || best->second * 2 < count_below(path, now)) return std::nullopt;
  return best->first;
}

}  // namespace assertcat::git

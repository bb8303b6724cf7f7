#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/GlobPattern.h>

namespace assertcat {

// A glob with no "/" matches a name at any depth; one with a "/" matches the whole path as it is
// reported. "*" stays within one name, and "**" crosses folders.
class Excludes {
 public:
  // Throws Error for a malformed glob.
  explicit Excludes(const std::vector<std::string>& globs);
  Excludes(const Excludes&) = delete;

  [[nodiscard]] bool match(std::string_view path) const;

 private:
  // One for each name of a path. An empty one stands for any number of names.
  using Pattern = std::vector<std::optional<llvm::GlobPattern>>;

  void add(const std::string& glob, const std::string& as_given);

  std::deque<std::string> texts_;  // a GlobPattern points into its text
  // The two usual forms are kept apart, as they need no split of the path.
  llvm::StringSet<> whole_paths_;
  std::vector<llvm::GlobPattern> last_names_;
  std::vector<Pattern> patterns_;
};

}  // namespace assertcat

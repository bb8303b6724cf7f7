#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <llvm/Support/GlobPattern.h>

namespace assertcat {

// A glob with no "/" matches a name at any depth; one with a "/" matches the whole path as it is
// reported. "*" crosses folders.
class Excludes {
 public:
  // Throws Error for a malformed glob.
  explicit Excludes(const std::vector<std::string>& globs);
  Excludes(const Excludes&) = delete;

  [[nodiscard]] bool match(std::string_view path) const;

 private:
  std::vector<std::string> texts_;  // a GlobPattern points into its text
  std::vector<llvm::GlobPattern> patterns_;
};

}  // namespace assertcat

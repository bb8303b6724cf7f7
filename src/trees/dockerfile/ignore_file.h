// The patterns of .dockerignore and .gitignore.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat::dockerfile {

// Whether one name of a path fits a pattern with the shell's wildcards.
[[nodiscard]] bool name_matches(const std::string& pattern, const std::string& name);

class IgnoreFile {
 public:
  // Docker's patterns all start at the top. Git's without a "/" match at any depth.
  enum class Dialect { kDocker, kGit };

  IgnoreFile(std::string text, Dialect dialect);

  // The number, from 1, of the last pattern that matches the path itself; 0 if none does.
  [[nodiscard]] size_t last_match(std::span<const std::string> names, bool is_folder) const;
  // False for 0, and for a pattern that starts with "!".
  [[nodiscard]] bool ignores(size_t match) const;
  [[nodiscard]] bool has_exception_after(size_t match) const { return last_exception_ > match; }
  [[nodiscard]] bool empty() const { return patterns_.empty(); }

 private:
  struct Pattern {
    std::vector<std::string> names;  // "**" stands for any number
    bool is_exception = false;
    bool needs_folder = false;
    char ending = 0;  // of every name that it matches, unless 0. It rules out most patterns at once
  };

  std::vector<Pattern> patterns_;
  size_t last_exception_ = 0;
};

}  // namespace assertcat::dockerfile

// Asks the user's own `git`, which alone reads every kind of repository: libgit2 knows no SHA-256,
// reftable or sparse index. Only commands that write nothing are used, and they are kept from
// starting a program that the repository configures, and from fetching. Everything throws Error.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/tool.h"

namespace assertcat::git {

enum class Mode : uint32_t {
  kFile = 0100644,
  kExecutable = 0100755,
  kLink = 0120000,
  kSubmodule = 0160000,
};

struct Entry {
  Mode mode = Mode::kFile;
  std::string id;

  bool operator==(const Entry&) const = default;
};

// All paths start at the repository's top.
using Entries = std::map<std::string, Entry>;

struct Index {
  Entries entries;
  std::set<std::string> unmerged;
  std::set<std::string> not_checked_out;  // by a sparse checkout
  std::set<std::string> unwatched;        // Git is told not to look whether they change
};

class Repository {
 public:
  // The one whose work tree holds `folder`.
  Repository(const std::string& folder, Environment environment);
  // Null if none is checked out there.
  [[nodiscard]] std::optional<Repository> submodule(const std::string& path) const;

  [[nodiscard]] const std::string& top() const { return top_; }
  [[nodiscard]] bool trusts_execute_bits() const { return trusts_execute_bits_; }

  [[nodiscard]] std::optional<std::string> commit_named(const std::string& revision) const;
  // The last commit that HEAD shares with the revision, as in `git diff REVISION...`.
  [[nodiscard]] std::string merge_base(const std::string& revision) const;

  [[nodiscard]] Entries files_of(const std::string& commit) const;
  [[nodiscard]] Index index() const;
  // The index has these as empty files, after `git add -N`, but a commit would not.
  [[nodiscard]] std::set<std::string> only_announced() const;
  // Where the work tree differs from the index, by untracked files too.
  [[nodiscard]] std::set<std::string> unstaged() const;
  // Each by its topmost entry.
  [[nodiscard]] std::set<std::string> ignored() const;

  // By id. The paths and `commit` are for the message if one cannot be read.
  [[nodiscard]] std::map<std::string, std::string> blobs(
      const std::map<std::string, std::string>& paths_by_id, const std::string& commit) const;
  // A blob with the line endings that a checkout would give it.
  [[nodiscard]] std::string with_line_endings(const std::string& id, const std::string& path) const;
  // What a pointer of Git LFS stands for, if it is one and that has been fetched.
  [[nodiscard]] std::optional<std::string> large_file(std::string_view pointer) const;

 private:
  [[nodiscard]] ToolResult try_run(const std::vector<std::string>& arguments,
                                   std::string_view input = {}) const;
  [[nodiscard]] std::string run(const std::vector<std::string>& arguments) const;
  [[nodiscard]] std::set<std::string> paths_from(const std::vector<std::string>& arguments) const;
  void read_configuration();
  [[noreturn]] void fail_to_read(std::string_view what, const std::string& commit,
                                 std::string_view errors) const;

  std::string top_;
  std::string common_folder_;
  Environment environment_;
  std::vector<std::string> overrides_ = {"core.fsmonitor=", "core.hooksPath=/dev/null"};
  bool is_shallow_ = false;
  bool is_partial_ = false;
  bool trusts_execute_bits_ = true;
};

}  // namespace assertcat::git

// What the user of a tree would find, and be let to start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/account.h"
#include "project/scope.h"
#include "trees/shebang.h"

namespace assertcat {

class Launcher {
 public:
  // `system` is the listing of a whole tree. Where no PATH is known, all its bin folders count.
  Launcher(const Scope& scope, const Walk& system);

  [[nodiscard]] const Account& account() const { return account_; }
  [[nodiscard]] std::string in_working_directory(std::string_view path) const;
  [[nodiscard]] bool is_program(const std::string& path) const;
  // Where the shell would find it, or "".
  [[nodiscard]] std::string find_program(const std::string& name) const;
  // The text of a script; "" for anything else, which in an image would be slow to read.
  [[nodiscard]] std::string script_at(const std::string& path) const;
  [[nodiscard]] std::optional<Shebang> shebang_of(const std::string& path) const {
    return parse_shebang(script_at(path));
  }

  struct ClosedFolder {
    std::string path;
    std::string clause;  // "lies in ..."
  };
  // A folder above `path` that the user cannot enter.
  [[nodiscard]] std::optional<ClosedFolder> closed_folder_above(std::string_view path) const;
  // As in "cannot be read by the image's user app (mode 600, owner 0:0)"; "" if it can.
  [[nodiscard]] std::string why_denied(Access access, const FileStatus& status) const;

 private:
  [[nodiscard]] std::string user() const;

  const Scope& scope_;
  Account account_;
  std::vector<std::string> program_folders_;
};

}  // namespace assertcat

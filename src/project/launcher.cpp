#include "project/launcher.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "project/project.h"
#include "support/text.h"
#include "trees/dockerfile/mode.h"
#include "trees/path.h"

namespace assertcat {
namespace {

std::string mode_and_owner(const FileStatus& file) {
  return fmt::format("mode {:03o}, owner {}:{}", file.permissions, file.owner, file.group);
}

}  // namespace

Launcher::Launcher(const Scope& scope, const Walk& system) : scope_(scope) {
  if (scope.config) {
    // A plan lacks the /etc/passwd of its base image.
    const uint32_t unlisted =
        scope.plan != nullptr ? dockerfile::owner_named(scope.config->user) : 0;
    account_ = find_account(*scope.files, scope.config->user).value_or(Account{unlisted});
  }
  const std::string search_path =
      scope.search_path.value_or("/bin:/sbin:/usr/bin:/usr/sbin:/usr/local/bin");
  for (const llvm::StringRef folder : llvm::split(search_path, ':')) {
    program_folders_.push_back(in_working_directory(folder));
  }
  if (scope.search_path) return;
  for (const WalkEntry& entry : system.entries) {
    if (entry.path.ends_with("/bin") || entry.path.ends_with("/sbin")) {
      program_folders_.push_back(entry.path);
    }
  }
}

std::string Launcher::in_working_directory(std::string_view path) const {
  return join_path(
      scope_.config ? join_path("/", scope_.config->working_directory) : scope_.working_directory,
      path);
}

bool Launcher::is_program(const std::string& path) const {
  const ErrorOr<Resolved> real = resolve(*scope_.files, path);
  return real && real->status.type == FileType::kRegular &&
         account_.may(Access::kExecute, real->status);
}

std::string Launcher::find_program(const std::string& name) const {
  if (contains(name, "/")) {
    const std::string path = in_working_directory(name);
    return is_program(path) ? path : "";
  }
  for (const std::string& folder : program_folders_) {
    if (is_program(join_path(folder, name))) return join_path(folder, name);
  }
  return "";
}

std::string Launcher::script_at(const std::string& path) const {
  if (path.empty()) return "";
  const FileSystem& files = *scope_.files;
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real || real->status.type != FileType::kRegular) return "";
  const ErrorOr<std::string> head = files.read_head(real->path, 2);
  if (!head || *head != "#!") return "";
  const ErrorOr<std::string> text = files.read(real->path, kMaxTextBytes);
  return text ? *text : "";
}

std::optional<Launcher::ClosedFolder> Launcher::closed_folder_above(std::string_view path) const {
  if (account_.user == 0) return std::nullopt;
  for (auto folder = parent_of(path); folder.size() > 1; folder = parent_of(folder)) {
    const ErrorOr<Resolved> real = resolve(*scope_.files, folder);
    if (real && !account_.may(Access::kExecute, real->status)) {
      return ClosedFolder{std::string(folder),
                          fmt::format("lies in {}, which the image's user {} cannot enter ({})",
                                      folder, user(), mode_and_owner(real->status))};
    }
  }
  return std::nullopt;
}

std::string Launcher::why_denied(Access access, const FileStatus& status) const {
  if (account_.may(access, status)) return "";
  return fmt::format("cannot be {} by the image's user {} ({})",
                     access == Access::kRead ? "read" : "run", user(), mode_and_owner(status));
}

std::string Launcher::user() const { return account_.user == 0 ? "root" : scope_.config->user; }

}  // namespace assertcat

#include "project/commands.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "project/account.h"
#include "project/entry_point.h"
#include "support/text.h"
#include "trees/path.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

class Inspector {
 public:
  Inspector(const Scope& scope, const Walk& system) : scope_(scope), files_(*scope.files) {
    if (scope.config) {
      account_ = find_account(files_, scope.config->user).value_or(Account{});
      main_program_ = main_program_of(*scope.config);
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

  [[nodiscard]] CommandFacts inspect(const TestCommand& command) const {
    CommandFacts facts{command};
    if (ErrorOr<std::string> head =
            files_.read_head(command.real_path, FileSystem::kMaxHeadBytes)) {
      facts.shebang = parse_shebang(*head);
      facts.text = std::move(*head);
    } else {
      facts.read_error = head.getError().message();
    }
    if (facts.shebang) {
      if (ErrorOr<std::string> text = files_.read(command.real_path, kMaxTextBytes)) {
        facts.text = std::move(*text);
      } else if (text.getError() != std::errc::file_too_large) {
        facts.read_error = text.getError().message();
      }
      facts.why_no_interpreter = why_no_interpreter(*facts.shebang);
    }
    facts.why_not_executable = why_not_executable(facts);
    facts.is_entry_point = is_entry_point(command);
    return facts;
  }

 private:
  [[nodiscard]] std::string in_working_directory(std::string_view path) const {
    return join_path(
        scope_.config ? join_path("/", scope_.config->working_directory) : scope_.working_directory,
        path);
  }

  [[nodiscard]] bool is_program(const std::string& path) const {
    const ErrorOr<Resolved> real = resolve(files_, path);
    return real && real->status.type == FileType::kRegular &&
           account_.may(Access::kExecute, real->status);
  }

  // Where the shell would find it, or "".
  [[nodiscard]] std::string find_program(const std::string& name) const {
    if (contains(name, "/")) {
      const std::string path = in_working_directory(name);
      return is_program(path) ? path : "";
    }
    for (const std::string& folder : program_folders_) {
      if (is_program(join_path(folder, name))) return join_path(folder, name);
    }
    return "";
  }

  [[nodiscard]] std::string why_no_interpreter(const Shebang& shebang) const {
    if (!scope_.is_whole_system && !scope_.search_path) return "";
    const std::string_view where = scope_.is_whole_system ? "in the image" : "on this machine";
    if (!is_program(shebang.interpreter)) {
      return resolve(files_, shebang.interpreter)
                 ? fmt::format("{} is not executable", shebang.interpreter)
                 : fmt::format("{} is not {}", shebang.interpreter, where);
    }
    const std::string program = shebang.program();
    // `env -S` may set PATH, expand variables and remove quotes.
    const bool is_plain = program.find_first_of("$\"'\\") == std::string::npos &&
                          !contains(shebang.argument, "PATH=");
    if (!shebang.uses_env() || !is_plain || !find_program(program).empty()) return "";
    if (contains(program, "/")) return fmt::format("{} is not {}", program, where);
    return fmt::format("{} is {} {}", program,
                       scope_.search_path ? "not on the PATH" : "in no bin folder", where);
  }

  [[nodiscard]] std::string why_not_executable(CommandFacts& facts) const {
    const FileStatus& status = facts.command.status;
    if (!Account{}.may(Access::kExecute, status)) {
      return fmt::format("has no execute permission (mode {:03o})", status.permissions);
    }
    if (account_.user == 0) return "";
    const auto describe = [](const FileStatus& file) {
      return fmt::format("mode {:03o}, owner {}:{}", file.permissions, file.owner, file.group);
    };
    const std::string& user = scope_.config->user;
    if (!account_.may(Access::kExecute, status)) {
      return fmt::format("cannot be run by the image's user {} ({})", user, describe(status));
    }
    if (facts.shebang && !account_.may(Access::kRead, status)) {
      return fmt::format("cannot be read by the image's user {} ({})", user, describe(status));
    }
    for (const std::string* path : {&facts.command.path, &facts.command.real_path}) {
      for (auto folder = parent_of(*path); folder.size() > 1; folder = parent_of(folder)) {
        const ErrorOr<Resolved> real = resolve(files_, folder);
        if (real && !account_.may(Access::kExecute, real->status)) {
          facts.closed_folder = folder;
          return fmt::format("lies in {}, which the image's user {} cannot enter ({})", folder,
                             user, describe(real->status));
        }
      }
    }
    return "";
  }

  // A command may link to the service's own program, which then tells them apart by its arguments
  // or by the name that it was started under.
  [[nodiscard]] bool is_entry_point(const TestCommand& command) const {
    if (main_program_.empty()) return false;
    const std::string& word = main_program_.front();
    if (file_name_of(word) != command.name && main_program_.size() > 1) return false;
    return std::ranges::any_of(std::array{in_working_directory(word), find_program(word)},
                               [&](const std::string& path) {
                                 const ErrorOr<Resolved> real = resolve(files_, path);
                                 return real && real->path == command.real_path;
                               });
  }

  const Scope& scope_;
  const FileSystem& files_;
  Account account_;
  std::vector<std::string> main_program_;
  std::vector<std::string> program_folders_;
};

void drop_excluded(const Scope& scope, Templates& found) {
  const Excludes excludes(scope.scan.walk.excludes);
  const auto is_excluded = [&](const auto& entry) {
    for (std::string_view path = entry.path; path.size() > 1; path = parent_of(path)) {
      if (excludes.match(path)) return true;
      if (llvm::is_contained(scope.template_folders, parent_of(path))) break;
    }
    return false;
  };
  std::erase_if(found.strays, is_excluded);
  std::erase_if(found.templates, is_excluded);
  for (TestTemplate& folder : found.templates) std::erase_if(folder.commands, is_excluded);
}

// A file in a subfolder does run if a command links to it or starts it.
void drop_strays_in_use(const FileSystem& files, Project& found) {
  std::erase_if(found.templates.strays, [&](const StrayEntry& stray) {
    if (stray.type != StrayEntry::Type::kMisplaced) return false;
    const ErrorOr<Resolved> real = resolve(files, stray.path);
    const std::string_view folder = file_name_of(parent_of(stray.path));
    const std::string mention = join_path(folder, file_name_of(stray.path));
    return std::ranges::any_of(found.commands, [&](const CommandFacts& facts) {
      return (real && real->path == facts.command.real_path) ||
             (facts.shebang && contains(facts.text, mention));
    });
  });
}

// With no template in its place, look where a slip in the path would have put one.
void add_commands_beside_the_templates(const Scope& scope, const Walk& system, Project& found) {
  const Excludes excludes(scope.scan.walk.excludes);
  const std::string_view home = parent_of(parent_of(kDefaultTemplates));
  for (const WalkEntry& folder : system.entries) {
    if (folder.type != FileType::kDirectory || !is_within(folder.path, home)) continue;
    const llvm::StringRef below = llvm::StringRef(folder.path).substr(home.size());
    const bool is_near = below.starts_with("/test") || below.starts_with("/v1");
    if (!is_near || below.count('/') > 3 || below.contains("/helper_") ||
        below.contains("/__pycache__") || is_within(folder.path, kDefaultTemplates)) {
      continue;
    }
    const auto entries = scope.files->list(folder.path);
    if (!entries) continue;
    for (const DirectoryEntry& entry : *entries) {
      if (!role_of(entry.name) || entry.type == FileType::kDirectory) continue;
      std::string path = join_path(folder.path, entry.name);
      if (!excludes.match(path)) found.commands_elsewhere.push_back(std::move(path));
    }
  }
}

}  // namespace

void add_commands(const Walk& system, Project& found) {
  const Scope& scope = found.scope;
  if (found.templates.templates.empty()) add_commands_beside_the_templates(scope, system, found);
  drop_excluded(scope, found.templates);
  if (found.templates.templates.empty()) return;
  const Inspector inspector(scope, system);
  for (const TestTemplate& folder : found.templates.templates) {
    for (const TestCommand& command : folder.commands) {
      found.commands.push_back(inspector.inspect(command));
    }
  }
  drop_strays_in_use(*scope.files, found);
}

}  // namespace assertcat

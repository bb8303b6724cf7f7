#include "project/commands.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "project/entry_point.h"
#include "project/launcher.h"
#include "support/text.h"
#include "trees/path.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

class Inspector {
 public:
  Inspector(const Scope& scope, const Walk& system)
      : scope_(scope), files_(*scope.files), launcher_(scope, system) {
    if (scope.config) main_program_ = main_program_of(*scope.config);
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
      facts.shell = read_shell_facts(*facts.shebang, facts.text);
    }
    facts.why_not_executable = why_not_executable(facts);
    facts.is_entry_point = is_entry_point(command);
    return facts;
  }

 private:
  [[nodiscard]] std::string why_no_interpreter(const Shebang& shebang) const {
    if (!scope_.is_whole_system && !scope_.search_path) return "";
    const std::string_view where = scope_.is_whole_system ? "in the image" : "on this machine";
    if (!launcher_.is_program(shebang.interpreter)) {
      return resolve(files_, shebang.interpreter)
                 ? fmt::format("{} is not executable", shebang.interpreter)
                 : fmt::format("{} is not {}", shebang.interpreter, where);
    }
    const std::string program = shebang.program();
    // `env -S` may set PATH, expand variables and remove quotes.
    const bool is_plain = program.find_first_of("$\"'\\") == std::string::npos &&
                          !contains(shebang.argument, "PATH=");
    if (!shebang.uses_env() || !is_plain || !launcher_.find_program(program).empty()) return "";
    if (contains(program, "/")) return fmt::format("{} is not {}", program, where);
    return fmt::format("{} is {} {}", program,
                       scope_.search_path ? "not on the PATH" : "in no bin folder", where);
  }

  [[nodiscard]] std::string why_not_executable(CommandFacts& facts) const {
    const FileStatus& status = facts.command.status;
    if (!Account{}.may(Access::kExecute, status)) {
      return fmt::format("has no execute permission (mode {:03o})", status.permissions);
    }
    std::string cause = launcher_.why_denied(Access::kExecute, status);
    if (cause.empty() && facts.shebang) cause = launcher_.why_denied(Access::kRead, status);
    if (!cause.empty()) return cause;
    for (const std::string* path : {&facts.command.path, &facts.command.real_path}) {
      if (const auto closed = launcher_.closed_folder_above(*path)) {
        facts.closed_folder = closed->path;
        return closed->clause;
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
    return std::ranges::any_of(
        std::array{launcher_.in_working_directory(word), launcher_.find_program(word)},
        [&](const std::string& path) {
          const ErrorOr<Resolved> real = resolve(files_, path);
          return real && real->path == command.real_path;
        });
  }

  const Scope& scope_;
  const FileSystem& files_;
  Launcher launcher_;
  std::vector<std::string> main_program_;
};

void drop_excluded(const Scope& scope, Templates& found) {
  const Excludes excludes(scope.scan.walk.excludes);
  const auto is_excluded = [&](const auto& entry) {
    for (std::string_view path = entry.path; path.size() > 1; path = parent_of(path)) {
      if (excludes.match(path)) return true;
      if (llvm::is_contained(scope.template_folders, path)) break;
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

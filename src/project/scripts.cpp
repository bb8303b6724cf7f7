#include "project/scripts.h"

#include <map>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "languages/python_plan.h"
#include "project/entry_point.h"
#include "project/launcher.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat {
namespace {

using Interpreters = std::vector<python::Interpreter>;

class Pythons {
 public:
  Pythons(const Walk& system, Project& found)
      : system_(system), found_(found), launcher_(found.scope, system) {
    if (found.scope.plan == nullptr) return;
    planned_ = python::plan_interpreter(*found.scope.plan, found.python_sdks);
    all_ = named("python3");
  }

  // Those that a command's first word may start.
  Interpreters named(const std::string& word) {
    if (!found_.scope.is_whole_system || !python::is_interpreter_name(file_name_of(word)))
      return {};
    if (found_.scope.plan != nullptr) {
      const bool starts_it = planned_ && llvm::is_contained(planned_->commands, word);
      return starts_it ? Interpreters{planned_->interpreter} : Interpreters();
    }
    if (contains(word, "/") || found_.scope.search_path) {
      const std::string path = launcher_.find_program(word);
      return path.empty() ? Interpreters() : Interpreters{at(path)};
    }
    Interpreters pythons = all();
    std::erase_if(pythons, [&](const auto& one) { return file_name_of(one.name) != word; });
    return pythons;
  }

  Interpreters of(const Shebang& shebang) {
    // `env -S` may set PATH and PYTHONPATH.
    return contains(shebang.argument, "=") ? Interpreters() : named(shebang.program());
  }

  // The one that `python3` starts comes first.
  const Interpreters& all() {
    if (all_) return *all_;
    all_.emplace();
    if (!found_.scope.is_whole_system) return *all_;
    std::set<std::string> paths;
    for (const WalkEntry& folder : system_.entries) {
      if (folder.type != FileType::kDirectory || !folder.path.ends_with("/bin")) continue;
      const auto entries = found_.scope.files->list(folder.path);
      if (!entries) continue;
      for (const DirectoryEntry& entry : *entries) {
        if (python::is_interpreter_name(entry.name)) paths.insert(folder.path + '/' + entry.name);
      }
    }
    const std::string usual = launcher_.find_program("python3");
    if (!usual.empty()) all_->push_back(at(usual));
    for (const std::string& path : paths) {
      if (path != usual && launcher_.is_program(path)) all_->push_back(at(path));
    }
    return *all_;
  }

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }

 private:
  const python::Interpreter& at(const std::string& path) {
    const auto [known, is_new] = known_.try_emplace(path);
    if (is_new) {
      known->second = python::inspect_interpreter(*found_.scope.files, path, found_.scope.config,
                                                  found_.python_sdks);
    }
    return known->second;
  }

  const Walk& system_;
  const Project& found_;
  Launcher launcher_;
  std::map<std::string, python::Interpreter> known_;
  std::optional<python::PlannedInterpreter> planned_;
  std::optional<Interpreters> all_;
};

// The scripts that the platform itself starts, by real path.
std::map<std::string, Interpreters> find_started(const Project& found, Pythons& pythons) {
  std::map<std::string, Interpreters> started;
  for (const CommandFacts& facts : found.commands) {
    if (!facts.shebang || !facts.shebang->runs_python()) continue;
    started.emplace(facts.command.real_path, pythons.of(*facts.shebang));
  }
  if (!found.scope.config) return started;
  const Launcher& launcher = pythons.launcher();
  const auto add = [&](const std::string& path, Interpreters interpreters) {
    const ErrorOr<Resolved> real = resolve(*found.scope.files, path);
    if (real && !interpreters.empty()) started.emplace(real->path, std::move(interpreters));
  };
  for (const std::span<const std::string> words : started_commands_of(*found.scope.config)) {
    const std::string program = launcher.find_program(words.front());
    if (const auto shebang = launcher.shebang_of(program)) add(program, pythons.of(*shebang));
    const size_t script = words.size() > 1 && words[1] == "-u" ? 2 : 1;
    if (script < words.size() && words[script].ends_with(".py")) {
      add(launcher.in_working_directory(words[script]), pythons.named(words.front()));
    }
  }
  return started;
}

}  // namespace

void SdkImporters::observe(const std::string& real_path, std::string_view bytes) {
  if (!python::may_import_sdk(real_path, bytes)) return;
  const std::scoped_lock lock(mutex_);
  paths_.insert(real_path);
}

std::set<std::string> SdkImporters::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(paths_, {});
}

python::SdkPlaces find_python_sdks(const FileSystem& files, const Walk& walked) {
  std::vector<std::string_view> paths = {walked.catalog};
  for (const WalkEntry& entry : walked.entries) {
    if (contains(entry.target, "/antithesis")) paths.push_back(entry.target);
  }
  return python::find_sdk_places(files, paths);
}

void add_script_faults(const Walk& system, const Workers& workers, Project& found) {
  const std::set<std::string>& importers = found.sdk_importers;
  found.script_faults.clear();
  Pythons pythons(system, found);
  std::map<std::string, Interpreters> scripts = find_started(found, pythons);
  if (scripts.empty() && importers.empty()) return;

  llvm::DenseMap<llvm::StringRef, llvm::StringRef> shown;
  for (const Walk* walked : {&std::as_const(found).walk, &system}) {
    for (const WalkEntry& entry : walked->entries) {
      if (entry.selected()) shown.try_emplace(entry.target, entry.path);
    }
  }
  for (const CommandFacts& facts : found.commands) {
    shown.try_emplace(facts.command.real_path, facts.command.real_path);
  }
  const auto shown_path = [&](const std::string& path) {
    if (is_within_any(path, found.excluded)) return std::string();
    // As the rules for commands name them.
    const bool is_in_template =
        llvm::any_of(found.templates.templates,
                     [&](const TestTemplate& folder) { return is_within(path, folder.path); });
    const bool is_listed = shown.contains(path);
    return is_in_template && is_listed == found.scope.is_whole_system ? path
                                                                      : shown.lookup(path).str();
  };
  for (const std::string& path : importers) {
    if (!scripts.contains(path)) scripts.emplace(path, pythons.all());
  }
  std::vector<python::Script> named;
  for (auto& [path, interpreters] : scripts) {
    if (std::string name = shown_path(path); !name.empty()) {
      named.push_back({{std::move(name), path}, std::move(interpreters)});
    }
  }
  found.script_faults = python::find_runtime_faults(*found.scope.files, std::move(named),
                                                    found.python_sdks, shown_path, workers);
}

}  // namespace assertcat

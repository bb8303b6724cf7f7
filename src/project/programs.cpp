#include "project/programs.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include "languages/registry.h"
#include "programs/loader.h"
#include "programs/sdk_traces.h"
#include "project/entry_point.h"
#include "project/launcher.h"
#include "project/planned_programs.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat {
namespace {

using Start = ProgramFacts::Start;
using programs::LoadFault;

// By real path.
using Candidates = std::map<std::string, ProgramFacts>;

void add_candidate(const FileSystem& files, const std::string& path, Start start,
                   Candidates& candidates) {
  if (path.empty()) return;
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real || real->status.type != FileType::kRegular) return;
  if (start == Start::kUnknown && (real->status.permissions & 0111) == 0) return;
  candidates.try_emplace(real->path, ProgramFacts{path, {.file = path}, start});
}

void add_interpreter(const FileSystem& files, const Launcher& launcher, const Shebang& shebang,
                     Candidates& candidates) {
  if (!shebang.interpreter.starts_with('/')) return;
  add_candidate(files, shebang.interpreter, Start::kByThePlatform, candidates);
  if (!shebang.uses_env()) return;
  add_candidate(files, launcher.find_program(shebang.program()),
                contains(shebang.argument, "=") ? Start::kByAnother : Start::kByThePlatform,
                candidates);
}

Candidates find_candidates(const FileSystem& files, const Walk& system, const Project& found) {
  const Scope& scope = found.scope;
  Candidates candidates;
  for (const CommandFacts& facts : found.commands) {
    if (!facts.text.starts_with(kElfMagic)) continue;
    add_candidate(files, facts.command.path, Start::kByThePlatform, candidates);
  }
  if (!scope.is_whole_system) return candidates;
  const Launcher launcher(scope, system);
  for (const CommandFacts& facts : found.commands) {
    if (facts.shebang) add_interpreter(files, launcher, *facts.shebang, candidates);
  }
  if (scope.config) {
    for (const std::span<const std::string> words : started_commands_of(*scope.config)) {
      const std::string path = launcher.find_program(words.front());
      add_candidate(files, path, Start::kByThePlatform, candidates);
      if (const auto shebang = launcher.shebang_of(path)) {
        add_interpreter(files, launcher, *shebang, candidates);
      }
    }
    if (const std::vector<std::string> main = main_program_of(*scope.config); !main.empty()) {
      add_candidate(files, launcher.find_program(main.front()), Start::kByAnother, candidates);
    }
  }
  for (const Walk* walked : {&system, &found.walk}) {
    for (const std::string& path : walked->elf_files) {
      if (is_within(path, programs::kSymbolsFolder) || contains(file_name_of(path), ".so") ||
          is_within_any(path, found.excluded)) {
        continue;
      }
      add_candidate(files, path, Start::kUnknown, candidates);
    }
  }
  return candidates;
}

std::string architecture_at(const FileSystem& files, const std::string& real_path) {
  const ErrorOr<std::string> head = files.read_head(real_path, FileSystem::kMaxHeadBytes);
  if (!head) throw Error(head.getError().message());
  return programs::architecture_of(*head);
}

// What the image's manifests declare for code that cannot declare itself.
std::set<std::string> messages_for_programs(const Project& found) {
  std::set<std::string> messages;
  for (const ManifestFacts& manifest : found.manifests) {
    for (const Declaration& declared : manifest.declarations) {
      const Language* language = language_by_name(declared.location.file);
      if (language != nullptr && language->form == Language::Form::kBuilt) {
        messages.insert(declared.message);
      }
    }
  }
  return messages;
}

void inspect(const FileSystem& files, const std::string& real_path,
             const std::set<std::string>& declared, ProgramFacts& program) {
  program.architecture = architecture_at(files, real_path);
  if (program.architecture != programs::kPlatformArchitecture) return;
  programs::ElfFile file(files, real_path);
  program.traces = programs::find_sdk_traces(file);
  program.is_in_a_manifest = program.traces.declares != programs::Declares::kNothingAmiss &&
                             !declared.empty() && programs::has_any_constant(file, declared);
}

// `path` may be one file, or hold links to the programs.
void add_symbols(const FileSystem& files, const std::string& path, std::set<std::string>& seen,
                 std::vector<SymbolFile>& symbols) {
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real || !seen.insert(real->path).second) return;
  if (real->status.type == FileType::kRegular) {
    if (real->status.size == 0) return;
    symbols.push_back({std::string(file_name_of(path))});
    if (architecture_at(files, real->path) == programs::kPlatformArchitecture) {
      symbols.back().build_id = programs::ElfFile(files, real->path).build_id();
    }
  } else if (const auto entries = files.list(real->path)) {
    for (const DirectoryEntry& entry : *entries) {
      add_symbols(files, join_path(real->path, entry.name), seen, symbols);
    }
  }
}

programs::Loader loader_for(const FileSystem& files, const ImageConfig& config) {
  const auto variable = [&](const char* name) {
    return config.environment.contains(name) ? config.environment.at(name) : "";
  };
  return {files, join_path("/", config.working_directory), variable("LD_LIBRARY_PATH"),
          variable("LD_PRELOAD")};
}

bool entry_point_runs_ldconfig(const Walk& system, const Project& found) {
  if (!found.scope.config) return false;
  const Launcher launcher(found.scope, system);
  return llvm::any_of(main_program_of(*found.scope.config), [&](const std::string& word) {
    return contains(word, "ldconfig") ||
           contains(launcher.script_at(launcher.find_program(word)), "ldconfig");
  });
}

}  // namespace

void add_programs(const FileSystem& files, const Walk& system, const Workers& workers,
                  Project& found) {
  found.programs = {.builds = found.programs.builds};
  Candidates candidates = find_candidates(files, system, found);
  const std::set<std::string> declared = messages_for_programs(found);
  const auto entries = llvm::to_vector(llvm::make_pointer_range(candidates));
  std::vector<std::string> errors(entries.size());
  workers.for_each("Reading programs", entries.size(), [&](size_t item, unsigned) {
    try {
      inspect(files, entries[item]->first, declared, entries[item]->second);
    } catch (const Error& error) {
      errors[item] = error.what();
    }
  });
  const auto add_unreadable = [&](const std::string& path, const std::string& cause) {
    found.unreadable_outside.push_back({{.file = path}, Observation::Type::kUnreadable, cause});
  };
  programs::Loader loader = loader_for(files, found.scope.config.value_or(ImageConfig()));
  for (const auto& [entry, error] : llvm::zip(entries, errors)) {
    ProgramFacts& program = entry->second;
    if (!error.empty()) add_unreadable(entry->first, error);
    if (!error.empty() || (program.start == Start::kUnknown && !program.traces.uses_sdk)) continue;
    try {
      if (found.scope.is_whole_system) program.load_faults = loader.faults_of(entry->first);
    } catch (const Error& failure) {
      add_unreadable(entry->first, failure.what());
    }
    // What starts it may tell the loader where to look.
    std::erase_if(program.load_faults, [&](const LoadFault& fault) {
      if (fault.type == LoadFault::Type::kNotCached && entry_point_runs_ldconfig(system, found)) {
        return true;
      }
      return !fault.found_at.empty() && program.start != Start::kByThePlatform;
    });
    found.programs.all.push_back(std::move(program));
  }
  if (!found.scope.is_whole_system) return;
  try {
    std::set<std::string> seen;
    add_symbols(files, std::string(programs::kSymbolsFolder), seen, found.programs.symbols);
  } catch (const Error& error) {
    add_unreadable(std::string(programs::kSymbolsFolder), error.what());
  }
  if (found.scope.plan != nullptr) add_planned_programs(system, workers, found);
}

}  // namespace assertcat

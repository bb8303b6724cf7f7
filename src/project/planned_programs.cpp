#include "project/planned_programs.h"

#include <atomic>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "languages/go_build.h"
#include "project/entry_point.h"
#include "project/launcher.h"
#include "support/text.h"
#include "trees/dockerfile/base_contents.h"
#include "trees/dockerfile/base_images.h"

namespace assertcat {

struct PlannedBuilds {
  std::vector<go::BuiltProgram> go_programs;
  std::optional<ProgramFacts> rust_program_without_init;
};

namespace {

using dockerfile::Entry;
using dockerfile::Plan;
using dockerfile::Step;
using llvm::StringRef;
using programs::LoadFault;

Location location_of(const Step& step) { return {.file = step.dockerfile, .line = step.line}; }

bool is_in_last_stage(const Plan& plan, const Step& step) {
  return step.dockerfile == plan.from->dockerfile && step.line > plan.from->line &&
         step.line <= plan.last->line;
}

bool copies_folder(const Step* step, StringRef folder) {
  return step != nullptr && contains(step->text, "--from") &&
         llvm::any_of(llvm::split(step->text, ' '),
                      [&](StringRef word) { return word.rtrim("/*.") == folder; });
}

bool has_no_loader(const Plan& plan) {
  const std::string base = dockerfile::repository_of(plan.base);
  if (base != "scratch" && !contains(base, "distroless/static")) return false;
  bool may_have_one = plan.files.root().opening.reaches_anything() || plan.files.root().is_opaque();
  for_each_entry(plan.files.root(), "/", [&](StringRef path, const Entry& entry) {
    const bool is_system = path.starts_with("/lib") || path.starts_with("/usr/lib") ||
                           path.starts_with("/nix") || path == "/usr";
    may_have_one = may_have_one || (is_system && entry.placed_by != plan.from) ||
                   (is_system && entry.opening.step != nullptr && entry.opening.step != plan.from);
  });
  const Step* opener = plan.files.root().opening.step;
  return !may_have_one && (opener == nullptr || opener == plan.from);
}

// Where the last stage has it.
std::vector<std::string> paths_of(const go::BuiltProgram& program, const Plan& plan) {
  const Step* step = program.command->step;
  std::vector<std::string> paths;
  std::string in_copied_folder;
  for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
    if (entry.command == program.command || (entry.is_opaque() && entry.data == program.output)) {
      if (entry.changes.removal == nullptr) paths.push_back(path);
    } else if (in_copied_folder.empty() && (entry.is_opaque() || entry.opening.step == step) &&
               copies_folder(entry.placed_by, parent_of(program.output))) {
      in_copied_folder = join_path(path, file_name_of(program.output));
    }
  });
  if (!paths.empty() || program.is_named) return paths;
  if (!in_copied_folder.empty()) return {in_copied_folder};
  if (is_in_last_stage(plan, *step)) return {program.output};
  return {};
}

std::set<std::string> started_paths(const Plan& plan, const Walk& system, const Project& found) {
  std::set<std::string> paths;
  for (const CommandFacts& facts : found.commands) paths.insert(facts.command.real_path);
  const Launcher launcher(found.scope, system);
  for (const std::vector<std::string>& words : started_commands_of(*found.scope.config)) {
    const std::string& word = words.front();
    const std::string path =
        contains(word, "/") ? launcher.in_working_directory(word) : launcher.find_program(word);
    if (!path.empty()) paths.insert(plan.files.look_up(path).path);
  }
  return paths;
}

// Unless the last stage makes it of a catalog that has no such source, it may.
bool may_have_manifest_of_programs(const Plan& plan, const Project& found) {
  if (found.manifests.empty()) return found.registration && found.registration->is_run;
  const bool has_built_sites = llvm::any_of(found.catalog.sites, [](const Site& site) {
    return site.language->form == Language::Form::kBuilt;
  });
  return has_built_sites || llvm::any_of(found.manifests, [&](const ManifestFacts& manifest) {
           const auto file = plan.files.look_up(manifest.file).entry;
           if (!file || file->command == nullptr) return true;
           const auto operands = llvm::count_if(
               file->command->arguments, [](const auto& word) { return !word.starts_with('-'); });
           return operands > 3 || !is_in_last_stage(plan, *file->command->step);
         });
}

std::vector<std::string> steps_with_catalog(const go::BuiltProgram& built) {
  if (built.cataloging_step.empty()) return {};
  const Step& step = *built.command->step;
  const std::string lines = step.last_line > step.line
                                ? fmt::format("lines {} to {}", step.line, step.last_line)
                                : fmt::format("line {}", step.line);
  return {"# in place of " + lines, built.cataloging_step, built.building_step};
}

void add_built_programs(const Plan& plan, const Walk& system, Project& found) {
  const std::vector<go::BuiltProgram>& all = found.programs.builds->go_programs;
  if (all.empty()) return;
  const std::set<std::string> started = started_paths(plan, system, found);
  const bool lacks_loader = has_no_loader(plan);
  const bool is_in_a_manifest = may_have_manifest_of_programs(plan, found);
  for (const go::BuiltProgram& built : all) {
    const std::vector<std::string> paths = paths_of(built, plan);
    if (paths.empty()) continue;
    const auto is_started = [&](const std::string& path) { return started.contains(path); };
    const auto start = std::ranges::find_if(paths, is_started);
    ProgramFacts program{.path = start == paths.end() ? paths.front() : *start,
                         .location = location_of(*built.command->step),
                         .start = start == paths.end() ? ProgramFacts::Start::kUnknown
                                                       : ProgramFacts::Start::kByThePlatform,
                         .architecture = built.architecture,
                         .traces = {.uses_sdk = built.uses_sdk},
                         .is_in_a_manifest = is_in_a_manifest,
                         .steps_with_catalog = steps_with_catalog(built)};
    if (built.lacks_catalog) program.traces.declares = programs::Declares::kNoGoCatalog;
    // toolexec fills /symbols in the stage that it runs in.
    const auto file = plan.files.look_up(program.path).entry;
    if (built.has_coverage && file && file->placed_by != nullptr &&
        contains(file->placed_by->text, "--from")) {
      program.traces.has_coverage = true;
      program.traces.symbol_tables.emplace(programs::kSymbolTableEnding);
    }
    if (built.needs_loader && lacks_loader) {
      program.load_faults = {{LoadFault::Type::kNoLoader, "that cgo needs"}};
    } else if (const std::string loader = dockerfile::loader_of(built.command->base);
               built.needs_loader && !built.command->environment.contains("CC") &&
               dockerfile::surely_lacks(plan, loader)) {
      program.load_faults = {{LoadFault::Type::kNoLoader, loader}};
    }
    found.programs.all.push_back(std::move(program));
  }
}

// Whatever builds in the instrumentor's output, it makes instrumented programs.
void add_instrumented_copies(const Plan& plan, Project& found) {
  for (const auto& [command, folder] : go::find_instrumented_copies(plan.history)) {
    const Step* copy = nullptr;
    std::string program;
    for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
      const bool is_from_there =
          (entry.command != nullptr && is_within(entry.command->working_directory, folder)) ||
          (entry.is_opaque() && is_within(entry.data, folder + "/customer") &&
           extension_of(entry.data).empty()) ||
          copies_folder(entry.placed_by, folder);
      if (!is_from_there || copy != nullptr) return;
      copy = entry.placed_by;
      program = entry.is_folder() && !entry.is_opaque() ? "the code in " + folder.substr(1) : path;
    });
    if (copy == nullptr) continue;
    found.programs.all.push_back(
        {.path = program,
         .location = location_of(*copy),
         .traces = {.has_coverage = true,
                    .symbol_tables = {std::string(programs::kSymbolTableEnding)}}});
  }
}

bool has_line(const dockerfile::FileTree& files, const std::string& path,
              llvm::function_ref<bool(StringRef)> fits) {
  const ErrorOr<std::string> text = files.read(path, dockerfile::kMaxDockerfileBytes);
  return text && contains(*text, "antithesis") &&
         llvm::any_of(llvm::split(*text, '\n'), [&](StringRef line) {
           return !line.ltrim().starts_with("//") && !line.ltrim().starts_with("# ") && fits(line);
         });
}

// Which crate a program links is not worked out, so one call anywhere serves for all.
bool asserts_without_init(const dockerfile::RanCommand& build, const Workers& workers) {
  const dockerfile::Lookup top = build.files.look_up(build.working_directory);
  if (!top.entry || top.entry->opening.reaches_anything()) return false;
  bool has_sdk = false;
  bool may_be_off = false;
  std::vector<std::string> sources;
  for_each_entry(*top.entry, top.path, [&](const std::string& path, const Entry& entry) {
    if (path.ends_with(".rs")) sources.push_back(path);
    if (path.ends_with(".rs") && entry.changes.edit != nullptr) may_be_off = true;
    if (!path.ends_with("/Cargo.toml")) return;
    has_line(build.files, path, [&](StringRef line) {
      if (!line.starts_with("antithesis_sdk") && !line.starts_with("antithesis-sdk")) return false;
      has_sdk = true;
      may_be_off = may_be_off || line.contains("optional") ||
                   (line.contains("default-features") && !line.contains("\"full\""));
      return false;
    });
  });
  if (!has_sdk || may_be_off) return false;
  std::ranges::partition(sources,
                         [](const std::string& path) { return path.ends_with("main.rs"); });
  const llvm::Regex init("antithesis_init *([(]|as )");
  const llvm::Regex assertion("assert_(always|sometimes|reachable|unreachable)[a-z_]*!");
  std::atomic<bool> has_init = false;
  std::atomic<bool> asserts = false;
  workers.for_each("Searching Rust", sources.size(), [&](size_t item, unsigned) {
    const auto calls_init = [&](StringRef line) {
      if (!asserts && contains(line, "assert_") && assertion.match(line)) asserts = true;
      return contains(line, "antithesis_init") && init.match(line);
    };
    if (!has_init && has_line(build.files, sources[item], calls_init)) has_init = true;
  });
  return asserts && !has_init;
}

std::optional<ProgramFacts> find_rust_program_without_init(const Plan& plan,
                                                           const Workers& workers) {
  const auto build = llvm::find_if(llvm::reverse(plan.history.commands), [](const auto* command) {
    const std::vector<std::string>& words = command->arguments;
    return command->is_certain && file_name_of(words[0]) == "cargo" &&
           (llvm::is_contained(words, "build") || llvm::is_contained(words, "--path"));
  });
  if (build == plan.history.commands.rend()) return std::nullopt;
  const dockerfile::RanCommand& command = **build;
  std::vector<std::string> paths;
  for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
    if (entry.is_opaque() &&
        (contains(entry.data, "/target/") || contains(entry.data, "cargo/bin")))
      paths.push_back(path);
  });
  if (paths.empty() && !is_in_last_stage(plan, *command.step)) return std::nullopt;
  if (!asserts_without_init(command, workers)) return std::nullopt;
  return ProgramFacts{.path = paths.size() == 1 ? paths.front() : "what cargo builds",
                      .location = location_of(*command.step),
                      .traces = {.declares = programs::Declares::kNoRustInit}};
}

}  // namespace

void add_planned_programs(const Walk& system, const Workers& workers, Project& found) {
  const Plan& plan = *found.scope.plan;
  std::shared_ptr<const PlannedBuilds>& builds = found.programs.builds;
  if (!builds || found.scope.scan.shortcuts == Shortcuts::kOff) {
    builds = std::make_shared<PlannedBuilds>(PlannedBuilds{
        go::find_built_programs(plan.history), find_rust_program_without_init(plan, workers)});
  }
  if (dockerfile::is_known(plan.platform)) found.scope.config->platform = plan.platform;
  std::vector<ProgramFacts>& all = found.programs.all;
  std::erase_if(all, [&](const ProgramFacts& program) {
    const dockerfile::Lookup file = plan.files.look_up(program.path);
    return !file.entry || !file.entry->has_known_content() || file.uncertainty.step != nullptr ||
           file.entry->changes.edit != nullptr;
  });
  for (ProgramFacts& program : all) {
    program.is_in_a_manifest = may_have_manifest_of_programs(plan, found);
    std::erase_if(program.load_faults, [&](const LoadFault& fault) {
      return fault.type != LoadFault::Type::kNoLoader ||
             !(has_no_loader(plan) || dockerfile::surely_lacks(plan, fault.name));
    });
  }
  add_built_programs(plan, system, found);
  add_instrumented_copies(plan, found);
  if (const std::optional<ProgramFacts>& program = builds->rust_program_without_init) {
    all.emplace_back(*program).is_in_a_manifest = may_have_manifest_of_programs(plan, found);
  }

  const dockerfile::Lookup symbols = plan.files.look_up(programs::kSymbolsFolder);
  const bool is_unknown =
      symbols.entry && (!symbols.is_folder() || symbols.entry->is_opaque() ||
                        symbols.entry->opening.step != nullptr || !symbols.entry->children.empty());
  if (is_unknown) found.programs.symbols.push_back({.is_unknown = true});
  if (symbols.uncertainty.step == nullptr) return;
  for (ProgramFacts& program : all) program.traces.has_coverage = false;
}

}  // namespace assertcat

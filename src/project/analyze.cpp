#include "project/analyze.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "project/commands.h"
#include "project/manifests.h"
#include "project/outside.h"
#include "project/programs.h"
#include "project/scripts.h"
#include "support/tasks.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat {
namespace {

// A path that cannot be looked at is not missing: whatever opens it then names the cause.
std::optional<MissingPath> check_missing(const FileSystem& files, std::string_view path) {
  if (!means_absent(resolve(files, path).getError())) return std::nullopt;
  const ErrorOr<Resolved> link = resolve(files, path, FollowLast::kNo);
  if (!link) return MissingPath{};
  const ErrorOr<std::string> target = files.read_link(link->path);
  return MissingPath{target ? *target : "?"};
}

bool is_other_program(const FileSystem& files, const WalkEntry& entry) {
  if (entry.selected()) return !entry.language->is_read();
  if (entry.ignored != Ignored::kOtherType) return false;
  const std::string_view extension = extension_of(entry.path);
  if (extension == ".ts") {
    const ErrorOr<std::string> text = files.read(entry.target, kMaxTextBytes);
    return text && contains(*text, "antithesis");
  }
  // A Python package's compiled module is no program.
  if (contains(entry.path, ".cpython-") || entry.path.ends_with(".abi3.so")) return false;
  const ErrorOr<std::string> head = files.read_head(entry.target, kElfMagic.size());
  return head && *head == kElfMagic;
}

void add_catalog(const Workers& workers, Project& found) {
  const Scope& scope = found.scope;
  if (scope.extent == Extent::kEverything && !scope.is_plain_folder) {
    found.missing_catalog = check_missing(*scope.files, scope.catalog);
    if (found.missing_catalog) return;
  }
  Scan scanned = scan(*scope.files, scope.catalog, scope.parts, scope.scan, workers);
  found.walk = std::move(scanned.walk);
  found.catalog = std::move(scanned.catalog);
  found.has_other_programs = scope.extent == Extent::kEverything && found.catalog.sites.empty() &&
                             found.catalog.unresolved.empty() &&
                             std::ranges::any_of(found.walk.entries, [&](const WalkEntry& entry) {
                               return is_other_program(*scope.files, entry);
                             });
}

void add_templates(Project& found) {
  Scope& scope = found.scope;
  Templates& all = found.templates;
  if (!scope.catalog.empty() && !scope.is_plain_folder && scope.template_folders.empty()) {
    const std::optional<MissingPath> missing = check_missing(*scope.files, kDefaultTemplates);
    const ErrorOr<Resolved> real = resolve(*scope.files, kDefaultTemplates);
    if (real && real->status.type != FileType::kDirectory) {
      all.strays.push_back({std::string(kDefaultTemplates), StrayEntry::Type::kBroken,
                            "is a file, where the platform expects a folder of templates"});
    } else if (!missing && !scope.names_templates) {
      scope.template_folders.emplace_back(kDefaultTemplates);
    }
    if (missing && missing->link_target) {
      all.strays.push_back(
          {std::string(kDefaultTemplates), StrayEntry::Type::kBroken, missing->describe()});
    }
  }
  for (const std::string& folder : scope.template_folders) {
    Templates here = find_templates(*scope.files, folder);
    std::ranges::move(here.templates, std::back_inserter(all.templates));
    std::ranges::move(here.strays, std::back_inserter(all.strays));
  }
}

void add_denied_places(const ReadMonitor::Failures& all, const ReadMonitor::Failures& reported,
                       std::vector<Observation>& places) {
  std::set<std::string, std::less<>> known;
  for (const auto& [path, error] : reported) known.insert(path);
  for (const Observation& place : places) known.insert(place.location.file);
  for (const auto& [path, error] : all) {
    if (is_within_any(path, known)) continue;
    known.insert(path);
    places.push_back({{.file = path}, Observation::Type::kUnreadable, error.message()});
  }
}

// `files` is the tree without its monitor.
void add_surroundings(const FileSystem& files, SdkImporters& importers, const Workers& workers,
                      Project& found) {
  const Scope& scope = found.scope;
  Walk system;
  if (scope.extent == Extent::kEverything && scope.is_whole_system) {
    system = list_system(scope, found.walk, workers);
  }
  found.python_sdks = find_python_sdks(*scope.files, system.entries.empty() ? found.walk : system);
  add_templates(found);
  add_commands(system, found);
  add_outside(system, workers, found);
  if (!system.entries.empty()) add_manifests(system, found);
  if (scope.extent != Extent::kEverything) return;
  found.sdk_importers = importers.take();
  add_script_faults(system, workers, found);
  add_programs(files, system, workers, found);
}

}  // namespace

std::string MissingPath::describe() const {
  return link_target ? fmt::format("is a link to {}, which leads nowhere", *link_target)
                     : "does not exist";
}

void reanalyze_start(const Workers& workers, Project& found) {
  const Walk system = list_system(found.scope, found.walk, workers);
  const std::vector<CommandFacts> before = std::exchange(found.commands, {});
  found.commands_elsewhere.clear();
  found.manifests.clear();
  add_commands(system, found);
  for (auto [now, old] : llvm::zip(found.commands, before)) now.setup_calls = old.setup_calls;
  add_manifests(system, found);
  add_script_faults(system, workers, found);
  add_programs(*found.scope.files, system, workers, found);
}

Analyzer::Analyzer(Scope scope, const Workers& workers)
    : files_(*scope.files),
      workers_(workers),
      monitor_(files_, scope.extent == Extent::kEverything
                           ? std::bind_front(&SdkImporters::observe, &importers_)
                           : ReadMonitor::Observer()),
      found_{std::move(scope)} {
  found_.scope.files = &monitor_;
  if (!found_.scope.catalog.empty()) add_catalog(workers_, found_);
}

Project Analyzer::finish(std::vector<std::string> template_folders) && {
  found_.scope.template_folders = std::move(template_folders);
  if (found_.scope.extent != Extent::kCatalog) {
    const ReadMonitor::Failures in_the_catalog = monitor_.denied();
    add_surroundings(files_, importers_, workers_, found_);
    add_denied_places(monitor_.denied(), in_the_catalog, found_.unreadable_outside);
  }
  monitor_.check();
  found_.scope.files = &files_;
  return std::move(found_);
}

Project analyze(Scope scope, const Workers& workers) {
  Project found;
  run_tasks(workers, {[&] {
              std::vector<std::string> template_folders = std::move(scope.template_folders);
              found = Analyzer(std::move(scope), workers).finish(std::move(template_folders));
            }});
  return found;
}

}  // namespace assertcat

#include "project/checkout/planned_facts.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "project/entry_point.h"
#include "support/text.h"
#include "trees/dockerfile/base_contents.h"

namespace assertcat {
namespace {

using dockerfile::Lookup;
using dockerfile::Plan;

// No base image or package has a manifest of this checkout's.
bool is_surely_absent(const Lookup& found) {
  return !found.entry && !found.uncertainty.reaches_anything();
}

// What `assertcat build` has declared: the catalog as it then was. Where it was given another
// folder, or ran in another stage, it is taken to have seen all.
std::vector<Declaration> declared_by(const dockerfile::Entry* file, const Project& project) {
  const dockerfile::RanCommand* command = file != nullptr ? file->command : nullptr;
  const bool reads_catalog =
      command != nullptr && file->placed_by == file->made_by &&
      llvm::count_if(command->arguments, [](auto& word) { return !word.starts_with('-'); }) <= 3;
  std::vector<Site> sites = project.catalog.sites;
  if (reads_catalog) {
    std::erase_if(sites, [&](const Site& site) {
      return is_surely_absent(
          command->files.look_up(join_path(kDefaultCatalog, site.location.file)));
    });
  } else {
    llvm::append_range(sites, project.outside.sites);
  }
  return declarations_of(sites);
}

void correct_registration(const Plan& plan, Project& project) {
  Registration& registration = *project.registration;
  const ImageConfig& config = *project.scope.config;
  if (!registration.is_run) {
    const std::vector<std::string> program = main_program_of(config);
    const Lookup script = plan.files.look_up(
        join_path(join_path("/", config.working_directory), program.empty() ? "" : program[0]));
    const bool is_unread = script.entry && !script.is_folder() &&
                           (script.entry->is_opaque() || script.entry->changes.edit != nullptr);
    const bool is_inherited = !plan.knows_base && config.entrypoint.empty();
    registration.is_run = !project.manifests.empty() && (is_unread || is_inherited);
    return;
  }
  const std::vector<std::string> words = exact_arguments_of(config);
  const bool lacks_program = !words.empty() && parent_of(words[0]) == "/" &&
                             file_name_of(words[0]) == "assertcat" &&
                             is_surely_absent(plan.files.look_up(words[0]));
  if (registration.lacks_dashes || lacks_program) return;
  const bool lacks_manifest = registration.manifest.starts_with('/') &&
                              dockerfile::is_known(registration.manifest) &&
                              is_surely_absent(plan.files.look_up(registration.manifest));
  registration.fault = lacks_manifest ? registration.manifest + " does not exist" : "";
  if (!lacks_manifest && project.manifests.empty()) {
    project.manifests.push_back({registration.manifest, registration.manifest});
  }
}

void correct_interpreter(const Shebang& shebang, const Scope& scope, std::string& why_missing) {
  const Plan& plan = *scope.plan;
  const Lookup found = plan.files.look_up(shebang.interpreter);
  if (dockerfile::surely_lacks(plan, shebang.interpreter)) return;
  if (found.entry || found.uncertainty.step != nullptr) why_missing.clear();
  if (shebang.uses_env() && !contains(shebang.argument, "PATH") &&
      dockerfile::surely_lacks(plan, shebang.program(), scope.search_path.value_or(""))) {
    why_missing = shebang.program() + " is not on the PATH in the image";
  }
}

}  // namespace

void correct_for_unknowns(Project& project) {
  const Plan& plan = *project.scope.plan;
  for (CommandFacts& facts : project.commands) {
    if (facts.shebang) correct_interpreter(*facts.shebang, project.scope, facts.why_no_interpreter);
  }
  if (project.registration) correct_registration(plan, project);
  for (ManifestFacts& manifest : project.manifests) {
    const Lookup file = plan.files.look_up(manifest.file);
    if (file.entry && !file.is_folder() && file.entry->has_known_content()) continue;
    manifest.read_error.clear();
    manifest.declarations = declared_by(file.entry.get(), project);
  }
}

}  // namespace assertcat

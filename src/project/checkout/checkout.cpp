#include "project/checkout/checkout.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "project/analyze.h"
#include "project/checkout/containers.h"
#include "project/compose/compose.h"
#include "support/text.h"
#include "trees/read_monitor.h"

namespace assertcat {
namespace {

using dockerfile::Entry;

bool is_copied(const Checkout& checkout, const std::string& path) {
  return llvm::any_of(checkout.containers, [&](const Container& container) {
    return container.plan->history.copied.contains(path);
  });
}

// Adds the topmost entries of which nothing is copied. False if something at or below `path` is.
bool hide(const std::string& path, const Entry& entry, Checkout& checkout,
          std::unordered_set<std::string>& hidden) {
  if (!entry.is_folder()) {
    if (is_copied(checkout, path)) return false;
    ++checkout.ignored_files;
  }
  std::vector<std::string> below;
  for (const auto& [name, child] : entry.children) {
    std::string child_path = join_path(path, name);
    if (hide(child_path, *child, checkout, hidden)) below.push_back(std::move(child_path));
  }
  if (below.size() < entry.children.size()) return false;
  for (const std::string& covered : below) hidden.erase(covered);
  hidden.insert(path);
  return true;
}

bool has_command(const Checkout& checkout, const std::string& folder,
                 llvm::function_ref<bool(const std::string&)> counts) {
  const ErrorOr<Resolved> real = resolve(checkout.listing->files(), folder);
  const Entry* listed = real ? checkout.listing->find(real->path) : nullptr;
  if (listed == nullptr) return false;
  bool is_found = false;
  for_each_entry(*listed, real->path, [&](const std::string& path, const Entry&) {
    is_found = is_found || (role_of(file_name_of(path)) && counts(path));
  });
  return is_found;
}

// Of a folder that only holds a driver, it is not known which files are shipped, nor with what
// mode.
void keep_what_packing_cannot_change(const std::vector<std::string>& folders, Project& sources) {
  const auto is_in_one = [&](const std::string& path) {
    return llvm::any_of(folders,
                        [&](const std::string& folder) { return is_within(path, folder); });
  };
  std::erase_if(sources.templates.strays, [&](const StrayEntry& stray) {
    return is_in_one(stray.path) && (stray.type != StrayEntry::Type::kUnknownPrefix ||
                                     !contains(file_name_of(stray.path), "_driver_"));
  });
  std::erase_if(sources.commands, [&](const CommandFacts& facts) {
    return is_in_one(facts.command.path) && !facts.shebang;
  });
  for (CommandFacts& facts : sources.commands) {
    if (is_in_one(facts.command.path)) facts.why_not_executable.clear();
  }
}

// Sets the checkout's folder. A Dockerfile or compose file that is named leads to others, so all of
// its checkout is searched, though only what is asked for is judged.
Survey survey_for(Scope& scope, Checkout& checkout) {
  dockerfile::Listing& listing = *checkout.listing;
  const ErrorOr<Resolved> real = resolve(*scope.files, scope.catalog);
  if (!real) return {};
  const bool is_folder = real->status.type == FileType::kDirectory;
  std::vector<std::string> dockerfiles;
  std::vector<std::string> compose_files;
  for (const std::string& path : is_folder ? scope.parts : decltype(scope.parts){real->path}) {
    const ErrorOr<FileStatus> status = scope.files->status(path);
    if (!status || status->type != FileType::kRegular) continue;
    if (is_named_as_dockerfile(path)) dockerfiles.push_back(path);
    if (compose::has_yaml_ending(path)) compose_files.push_back(path);
  }
  const bool names_build = !dockerfiles.empty() || !compose_files.empty();
  if (!is_folder && !names_build) return {};
  if (!is_folder) scope.parts = {real->path};
  checkout.asked_for = scope.parts;
  checkout.folder = is_folder ? real->path : parent_of(real->path);
  if (!names_build) return survey(listing, checkout.folder, scope.parts, scope.scan.walk.excludes);

  const bool is_below_here =
      scope.working_directory != "/" && is_within(checkout.folder, scope.working_directory);
  scope.catalog = checkout.folder =
      top_of_repository(*scope.files, checkout.folder)
          .value_or(is_below_here ? scope.working_directory : checkout.folder);
  Survey found = survey(listing, checkout.folder, {}, scope.scan.walk.excludes);
  const auto add = [](const std::vector<std::string>& named, std::vector<std::string>& known) {
    for (const std::string& path : named) {
      if (!llvm::is_contained(known, path)) known.push_back(path);
    }
  };
  add(dockerfiles, found.dockerfiles);
  add(compose_files, found.yaml_files);
  const auto is_other = [&](const std::string& path) { return !checkout.is_asked_for(path); };
  std::erase_if(found.template_roots, is_other);
  std::erase_if(found.driver_folders, is_other);
  std::erase_if(found.ignored, [&](const auto& each) { return is_other(each.first); });
  return found;
}

}  // namespace

bool Checkout::is_asked_for(std::string_view path) const {
  return asked_for.empty() || is_within_any(path, asked_for);
}

const Container* Checkout::container_named(const std::string& image) const {
  const auto found = std::ranges::find_if(containers, [&](const Container& container) {
    return container.project.scope.scan.image == image;
  });
  return found == containers.end() ? nullptr : &*found;
}

std::string Checkout::origin_of(const Location& location) const {
  const Container* container = container_named(location.image);
  if (container == nullptr) return join_path(folder, location.file);
  const dockerfile::Lookup found =
      container->plan->files.look_up(join_path(kDefaultCatalog, location.file));
  return found.entry && found.entry->content == Entry::Content::kCheckout ? found.entry->data : "";
}

std::unique_ptr<Checkout> analyze_checkout(Scope scope, IfNothingFound otherwise,
                                           const Workers& workers) {
  auto checkout = std::make_unique<Checkout>();
  checkout->listing = std::make_unique<dockerfile::Listing>(*scope.files, workers);
  Survey found = survey_for(scope, *checkout);
  add_containers(discover(found, *checkout), scope.scan, workers, *checkout);
  for (const Container& container : checkout->containers) {
    const auto& copied = container.plan->history.copied;
    if (!scope.parts.empty()) scope.parts.insert(copied.begin(), copied.end());
  }

  // With no sign of a checkout, a folder that holds a driver may as well be a catalog.
  const bool is_repository = !!scope.files->status(join_path(checkout->folder, ".git"));
  std::erase_if(found.driver_folders, [&](const std::string& folder) {
    const std::string below = folder.substr(checkout->folder.size());
    return scope.names_templates || !(checkout->describes_images() || is_repository ||
                                      contains(below, "antithesis") || contains(below, "template"));
  });
  if (!scope.names_templates) scope.template_folders = found.template_roots;
  llvm::append_range(scope.template_folders, found.driver_folders);
  std::erase_if(scope.template_folders, [&](const std::string& folder) {
    // What a step makes of a copy is the image's matter, unless the user asks for the folder.
    return has_command(*checkout, folder, [&](const std::string& path) {
      return scope.names_templates ? checkout->shipped.contains(path) : is_copied(*checkout, path);
    });
  });
  checkout->found_templates = !scope.names_templates && !scope.template_folders.empty();
  const bool is_checkout = checkout->describes_images() || checkout->found_templates;
  if (!is_checkout && otherwise == IfNothingFound::kGiveNull) return nullptr;

  std::unordered_set<std::string> hidden;
  if (is_checkout || is_repository) {
    hidden.insert(join_path(checkout->folder, ".git"));
    for (const auto& [path, entry] : found.ignored) hide(path, *entry, *checkout, hidden);
  }
  checkout->visible_files = listed_files(*checkout->listing, std::move(hidden));
  scope.files = checkout->visible_files.get();
  checkout->sources = analyze(std::move(scope), workers);
  keep_what_packing_cannot_change(found.driver_folders, checkout->sources);
  // Its commands need not assert.
  if (checkout->found_templates) checkout->sources.has_other_programs = true;
  return checkout;
}

}  // namespace assertcat

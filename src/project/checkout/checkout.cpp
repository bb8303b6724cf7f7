#include "project/checkout/checkout.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "project/analyze.h"
#include "project/checkout/containers.h"
#include "support/text.h"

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

}  // namespace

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
  Survey found;
  if (const auto real = resolve(*scope.files, scope.catalog);
      real && real->status.type == FileType::kDirectory) {
    checkout->folder = real->path;
    found = survey(*checkout->listing, checkout->folder, scope.scan.walk.excludes);
  }
  add_containers(discover(found, *checkout), scope.scan, workers, *checkout);

  // With neither, a folder that holds a driver may as well be a catalog.
  if (scope.names_templates || !checkout->describes_images()) found.driver_folders.clear();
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
  if (is_checkout) {
    hidden.insert(join_path(checkout->folder, ".git"));
    for (const auto& [path, entry] : found.ignored) hide(path, *entry, *checkout, hidden);
  }
  checkout->visible_files = listed_files(*checkout->listing, std::move(hidden));
  scope.files = checkout->visible_files.get();
  checkout->sources = analyze(std::move(scope), workers);
  keep_what_packing_cannot_change(found.driver_folders, checkout->sources);
  return checkout;
}

}  // namespace assertcat

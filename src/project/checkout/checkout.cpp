#include "project/checkout/checkout.h"

#include <algorithm>
#include <future>

#include <llvm/ADT/STLExtras.h>

#include "languages/registry.h"
#include "project/analyze.h"
#include "project/checkout/containers.h"
#include "project/compose/compose.h"
#include "support/tasks.h"
#include "support/text.h"
#include "trees/caching_file_system.h"
#include "trees/read_monitor.h"
#include "walk/script_names.h"

namespace assertcat {
namespace {

using dockerfile::Entry;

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

class CheckoutAnalyzer {
 public:
  CheckoutAnalyzer(Scope scope, const Workers& workers, Checkout& checkout)
      : scope_(std::move(scope)), workers_(workers), checkout_(checkout) {
    if (scope_.scan.shortcuts == Shortcuts::kOn) {
      checkout.cached_files = std::make_unique<CachingFileSystem>(*scope_.files);
      scope_.files = checkout.cached_files.get();
    }
    checkout.listing = std::make_unique<dockerfile::Listing>(*scope_.files, workers);
    found_ = survey_for(scope_, checkout);
    is_repository_ = !!scope_.files->status(join_path(checkout.folder, ".git"));
  }

  // False if it gives up for want of any sign of a checkout.
  bool run(IfNothingFound otherwise, ShippedMessages messages) && {
    const bool plans_choose_sources =
        otherwise == IfNothingFound::kGiveNull || !found_.ignored.empty() || !scope_.parts.empty();
    if (plans_choose_sources || scope_.scan.shortcuts == Shortcuts::kOff) {
      run_tasks(workers_, {[&] { images_.wait(); }, [&] { read_ahead(); }});
      const bool is_checkout =
          describes_images() || (!scope_.names_templates && !template_folders().empty());
      if (!is_checkout && otherwise == IfNothingFound::kGiveNull) return false;
      choose_sources(is_checkout);
    }
    std::optional<Analyzer> sources;
    run_tasks(workers_, {[&] { sources.emplace(scope_of_sources(messages), workers_); },
                         [&] { add_containers(images_.get(), workers_, checkout_); }});

    std::vector<std::string> folders = template_folders();
    checkout_.found_templates = !scope_.names_templates && !folders.empty();
    checkout_.sources = std::move(*sources).finish(std::move(folders));
    keep_what_packing_cannot_change(driver_folders(), checkout_.sources);
    // Its commands need not assert.
    if (checkout_.found_templates) checkout_.sources.has_other_programs = true;
    return true;
  }

 private:
  PlannedImages plan() {
    return plan_images(discover(found_, workers_, checkout_), scope_.scan, checkout_);
  }

  // Planning takes one thread. Meanwhile the others fill the cache for the walk that must wait.
  void read_ahead() const {
    if (!checkout_.cached_files || workers_.jobs() == 1 || !scope_.parts.empty() ||
        found_.dockerfiles.empty()) {
      return;
    }
    workers_.for_each("", found_.files.size(), [&](size_t item, unsigned) {
      const std::string& path = *found_.files[item];
      if (language_by_name(path) == nullptr && may_be_script(path)) {
        (void)scope_.files->read_head(path, FileSystem::kMaxHeadBytes);
      }
    });
  }

  [[nodiscard]] bool describes_images() const {
    return !images_.get().all.empty() || checkout_.describes_images();
  }

  // With no sign of a checkout, a folder that holds a driver may as well be a catalog.
  [[nodiscard]] std::vector<std::string> driver_folders() const {
    std::vector<std::string> folders = found_.driver_folders;
    std::erase_if(folders, [&](const std::string& folder) {
      const std::string below = folder.substr(checkout_.folder.size());
      return scope_.names_templates ||
             !(describes_images() || is_repository_ || contains(below, "antithesis") ||
               contains(below, "template"));
    });
    return folders;
  }

  // Those that no image has.
  [[nodiscard]] std::vector<std::string> template_folders() const {
    std::vector<std::string> folders =
        scope_.names_templates ? scope_.template_folders : found_.template_roots;
    llvm::append_range(folders, driver_folders());
    std::erase_if(folders, [&](const std::string& folder) {
      // What a step makes of a copy is the image's matter, unless the user asks for the folder.
      return has_command(checkout_, folder, [&](const std::string& path) {
        return scope_.names_templates ? checkout_.shipped.contains(path) : images_.get().copy(path);
      });
    });
    return folders;
  }

  // What an image copies is read, wherever it lies and even if Git ignores it.
  void choose_sources(bool is_checkout) {
    for (const PlannedImage& image : images_.get().all) {
      const auto& copied = image.plan->history.copied;
      if (!scope_.parts.empty()) scope_.parts.insert(copied.begin(), copied.end());
    }
    if (!is_checkout && !is_repository_) return;
    for (const auto& [path, entry] : found_.ignored) hide(path, *entry);
  }

  // Hides the topmost entries of which nothing is copied. False if something in `path` is.
  bool hide(const std::string& path, const Entry& entry) {
    if (!entry.is_folder()) {
      if (images_.get().copy(path)) return false;
      ++checkout_.ignored_files;
    }
    const size_t first = hidden_.size();
    bool is_whole = true;
    for (const auto& [name, child] : entry.children) {
      is_whole = hide(join_path(path, name), *child) && is_whole;
    }
    if (!is_whole) return false;
    hidden_.resize(first);
    hidden_.push_back(&entry);
    return true;
  }

  Scope scope_of_sources(ShippedMessages messages) {
    const Entry* top = checkout_.listing->find(checkout_.folder);
    if (top != nullptr && top->children.contains(".git")) {
      hidden_.push_back(top->children.at(".git").get());
    }
    checkout_.visible_files = listed_files(*checkout_.listing, {hidden_.begin(), hidden_.end()});
    Scope scope = scope_;
    scope.files = checkout_.visible_files.get();
    if (messages == ShippedMessages::kLeftToImages && scope.scan.shortcuts == Shortcuts::kOn) {
      scope.scan.is_judged_elsewhere = [images = images_](const std::string& path) {
        return images.get().shipped_as_they_are.contains(path);
      };
    }
    return scope;
  }

  Scope scope_;
  const Workers& workers_;
  Checkout& checkout_;
  Survey found_;
  bool is_repository_ = false;
  // Planned by the first thread that needs them.
  std::shared_future<PlannedImages> images_ =
      std::async(std::launch::deferred, &CheckoutAnalyzer::plan, this);
  std::vector<const Entry*> hidden_;
};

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
                                           const Workers& workers, ShippedMessages messages) {
  auto checkout = std::make_unique<Checkout>();
  bool is_found = false;
  run_tasks(workers, {[&] {
              is_found =
                  CheckoutAnalyzer(std::move(scope), workers, *checkout).run(otherwise, messages);
            }});
  return is_found ? std::move(checkout) : nullptr;
}

}  // namespace assertcat

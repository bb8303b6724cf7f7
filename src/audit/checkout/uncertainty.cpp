#include "audit/checkout/uncertainty.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "trees/dockerfile/base_images.h"

namespace assertcat::audit {
namespace {

using dockerfile::Entry;
using dockerfile::FileTree;
using dockerfile::Lookup;
using dockerfile::Opening;
using dockerfile::Plan;
using dockerfile::Step;
using Result = std::optional<Uncertainty>;

Result by(const Step* step) { return step != nullptr ? Result(Uncertainty{step}) : std::nullopt; }

// It is expected that a base image or a compiler adds files, so nothing is told of it.
Result by(Opening opening) {
  if (opening.step == nullptr) return std::nullopt;
  return Uncertainty{opening.reaches_anything() ? opening.step : nullptr};
}

Result first_of(std::initializer_list<Result> uncertainties) {
  const auto* found = std::ranges::find_if(
      uncertainties, [](Result uncertainty) { return uncertainty.has_value(); });
  return found == uncertainties.end() ? std::nullopt : *found;
}

// The images of distributions and languages have nothing outside the system's folders, and a
// package manager puts something there only when it is told to.
Lookup look_up_beside_the_system(const Plan& plan, const std::string& path) {
  Lookup found = plan.files.look_up(path);
  const Lookup of_base = plan.files.look_up("/usr/include");
  if (found.entry || found.uncertainty.step == nullptr || found.uncertainty.reaches_anything() ||
      !of_base.entry || found.uncertainty.step != of_base.entry->made_by ||
      !llvm::is_contained({"alpine", "busybox", "debian", "python", "ubuntu"},
                          dockerfile::repository_of(plan.base))) {
    return found;
  }
  const llvm::StringRef top = llvm::StringRef(found.path).drop_front().split('/').first;
  if (top.starts_with("lib") ||
      llvm::is_contained({"bin", "dev", "etc", "home", "nix", "opt", "proc", "root", "run", "sbin",
                          "sys", "usr", "var"},
                         top)) {
    return found;
  }
  const auto may_make_it = [&](const dockerfile::RanCommand* command) {
    const auto names_it = [&](llvm::StringRef word) {
      if (word.contains('=')) word = word.split('=').second;
      const std::string named = dockerfile::absolute_path(command->working_directory, word);
      return named != "/" && !word.empty() &&
             (is_within(named, found.path) || is_within(found.path, named));
    };
    return command->files.look_up(found.path).uncertainty.step == found.uncertainty.step &&
           (llvm::any_of(command->arguments, names_it) ||
            llvm::any_of(llvm::make_second_range(command->environment), names_it));
  };
  if (llvm::none_of(plan.history.commands, may_make_it)) found.uncertainty = {};
  return found;
}

Result about_existence(const Lookup& found) {
  const bool is_opaque = found.entry && found.entry->is_opaque();
  return first_of({is_opaque ? by(found.entry->opening) : std::nullopt, by(found.uncertainty)});
}

Result about_content(const Lookup& found) {
  if (!found.entry || !found.entry->has_known_content()) return Uncertainty{};
  return first_of({by(found.uncertainty), by(found.entry->changes.edit)});
}

// Of a user other than root, only that much is known.
Result about_permission(const FileTree& files, const std::string& path, const Project& project) {
  const auto facts = std::ranges::find_if(
      project.commands, [&](const CommandFacts& each) { return each.command.path == path; });
  const bool is_folder = facts != project.commands.end() && !facts->closed_folder.empty();
  const Lookup found = files.look_up(is_folder ? facts->closed_folder : path);
  if (!found.entry || found.entry->is_opaque()) return Uncertainty{};
  const uint32_t mode = files.permissions_of(*found.entry);
  const bool is_only_for_root = found.entry->owner == 0 && ((mode & 011) == 0 || (mode & 044) == 0);
  if ((mode & 0111) != 0 && !is_only_for_root) return Uncertainty{};
  return first_of({by(found.uncertainty), by(found.entry->changes.mode)});
}

enum class Addition {
  kAnyFile,
  kCopyOfSource,  // as a package that is installed from the checkout
  kLinkToAnything,
};

// Whether the catalog may hold more than the plan shows.
Result about_catalog(const FileTree& files, const Project& project, Addition addition) {
  Opening more;
  const auto add = [&](const std::string& path) {
    const Lookup found = addition == Addition::kAnyFile
                             ? files.look_up(path)
                             : look_up_beside_the_system(*project.scope.plan, path);
    Opening here = found.uncertainty;
    if (found.entry) here.widen(found.entry->opening);
    const bool is_unseen = !found.entry || found.entry->is_opaque();
    if (here.reaches_anything() || addition == Addition::kAnyFile) {
      more.widen(here);
    } else if (addition == Addition::kCopyOfSource && is_unseen && here.step != nullptr) {
      const Lookup link = files.look_up(path, FollowLast::kNo);
      more.widen({link.entry && link.entry->made_by != nullptr ? link.entry->made_by : here.step,
                  dockerfile::Reach::kAnything});
    }
    if (addition == Addition::kAnyFile && found.entry && !found.entry->has_known_content()) {
      more.widen({found.entry->made_by});
    }
  };
  add(project.scope.catalog);
  for (const WalkEntry& entry : project.walk.entries) {
    // Files are many, and one can stand only for itself.
    if (entry.selected() && entry.link.empty() && addition != Addition::kAnyFile) continue;
    add(join_path(project.scope.catalog, entry.path));
  }
  return by(more);
}

Result about_lost_file(const FileTree& files, const Project& project, const std::string& path) {
  const bool is_command = is_within(path, kDefaultTemplates);
  return first_of(
      {by(files.look_up(path).uncertainty),
       about_catalog(files, project,
                     is_command ? Addition::kLinkToAnything : Addition::kCopyOfSource)});
}

// Templates of one name merge across containers.
Result about_drivers(const std::string& path, const ContainerGroup& group,
                     const Checkout& checkout) {
  if (group.has_unknown_images) return Uncertainty{};
  for (const ContainerGroup& other : checkout.groups) {
    if (&other != &group && other.compose_file != nullptr && group.compose_file != nullptr)
      continue;
    for (const Container* container : other.containers) {
      const Lookup found = container->plan->files.look_up(path);
      if (!found.entry) {
        if (const Result uncertainty = by(found.uncertainty)) return uncertainty;
        continue;
      }
      const bool drives = llvm::any_of(found.entry->children, [](const auto& child) {
        const std::optional<Role> role = role_of(child.first);
        return role && keeps_timeline_busy(*role);
      });
      if (drives && &other != &group) return Uncertainty{};
      if (const Result uncertainty = first_of({by(found.uncertainty), by(found.entry->opening)}))
        return uncertainty;
    }
  }
  return std::nullopt;
}

Result about_missing_catalog(const FileTree& files, const Project& project,
                             const std::string& path) {
  const auto is_there = [&](const auto& site) {
    return files.look_up(site.location.file).uncertainty.step == nullptr;
  };
  if (const Result uncertainty = about_existence(files.look_up(path))) return uncertainty;
  if (llvm::any_of(project.outside.sites, is_there) ||
      llvm::any_of(project.outside.unresolved, is_there) || project.outside.sites.empty()) {
    return std::nullopt;
  }
  return by(files.look_up(project.outside.sites.front().location.file).uncertainty);
}

}  // namespace

std::optional<Uncertainty> uncertainty_about(const Finding& finding, const Container& container,
                                             const ContainerGroup& group,
                                             const Checkout& checkout) {
  const Project& project = container.project;
  const FileTree& files = container.plan->files;
  const std::string path = join_path(project.scope.catalog, finding.place.location.file);
  switch (finding.premise.value_or(Premise::kSource)) {
    case Premise::kSource:
      break;
    case Premise::kBytes:
      if (const Lookup found = files.look_up(path);
          found.entry && !found.entry->has_known_content())
        return Uncertainty{};
      break;
    case Premise::kContent:
      return about_content(files.look_up(path));
    case Premise::kMode:
      return about_permission(files, path, project);
    case Premise::kEntry:
      return about_existence(files.look_up(path, FollowLast::kNo));
    case Premise::kTarget:
      return about_existence(look_up_beside_the_system(*container.plan, path));
    case Premise::kNoCatalog:
      // As a note it says that nothing needs one, which the plan cannot know.
      if (finding.severity == Severity::kNote) return Uncertainty{};
      return about_missing_catalog(files, project, path);
    case Premise::kEmptyCatalog:
      // What it would lack is told of each file.
      if (about_catalog(files, project, Addition::kAnyFile)) return Uncertainty{};
      break;
    case Premise::kOutsideCatalog:
      // The missing catalog is the one cause.
      return project.missing_catalog ? Uncertainty{} : about_lost_file(files, project, path);
    case Premise::kCatalogPaths:
      return about_lost_file(files, project, path);
    case Premise::kNoDriver:
      return about_drivers(path, group, checkout);
  }
  return std::nullopt;
}

}  // namespace assertcat::audit

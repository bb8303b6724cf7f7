#include "languages/rust/cargo/resolve.h"

#include <algorithm>
#include <functional>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "trees/path.h"

namespace assertcat::rust {
namespace {

using llvm::StringRef;
using PackageList = llvm::SmallVector<Package*, 2>;

// {1, 4} of "1.4.*", and {0, 2, 7} of "0.2.7-rc.1".
llvm::SmallVector<uint64_t, 3> numbers_of(StringRef version) {
  llvm::SmallVector<uint64_t, 3> numbers;
  for (uint64_t number = 0; !version.consumeInteger(10, number);) {
    numbers.push_back(number);
    if (!version.consume_front(".")) break;
  }
  return numbers;
}

// Pre-releases are not told apart from their release.
bool passes(llvm::ArrayRef<uint64_t> version, StringRef comparator) {
  const StringRef bound = comparator.ltrim("<>=^~ ");
  const StringRef sign = comparator.drop_back(bound.size()).trim();
  const auto wanted = numbers_of(bound);
  version = version.take_front(wanted.size());
  const auto [own, other] = std::ranges::mismatch(version, wanted);
  if (own == version.end()) return (sign != "<" && sign != ">") || bound.contains('-');
  if (sign.starts_with("<")) return *own < *other;
  if (*own < *other) return false;
  if (sign.starts_with(">")) return true;
  const bool has_wildcard = bound.contains(".*") || bound.rtrim().ends_with_insensitive(".x");
  if (sign == "=" || (sign.empty() && has_wildcard)) return false;
  if (sign == "~") return own - version.begin() == 2;
  // Compatible versions agree up to the first number that is not zero.
  return std::any_of(version.begin(), own, [](uint64_t number) { return number != 0; });
}

bool may_satisfy(StringRef version, StringRef requirement) {
  const auto numbers = numbers_of(version);
  return numbers.empty() || llvm::all_of(llvm::split(requirement, ','), [&](StringRef comparator) {
           return passes(numbers, comparator);
         });
}

// Null if the tree has none, or several versions and nothing says which is built.
Package* downloaded_among(PackageList copies, const Dependency& dependency, const Package& user,
                          const Workspace& workspace) {
  llvm::erase_if(copies, [&](const Package* copy) {
    return !copy->is_downloaded || !may_satisfy(copy->version, dependency.version);
  });
  if (copies.empty()) return nullptr;
  const auto prefer = [&](llvm::function_ref<bool(const Package*)> is_better) {
    if (copies.size() > 1 && llvm::any_of(copies, is_better))
      llvm::erase_if(copies, std::not_fn(is_better));
  };
  const auto is_in_source = [&](const Package* copy) {
    return llvm::is_contained(workspace.source_folders, parent_of(copy->folder));
  };
  prefer(is_in_source);
  prefer([&](const Package* copy) {
    return workspace.lock().contains({user.name, copy->name, copy->version});
  });
  prefer([&](const Package* copy) { return is_within(copy->folder, workspace.folder); });
  Package* newest = *std::ranges::max_element(copies, [](const Package* one, const Package* other) {
    return numbers_of(one->version) < numbers_of(other->version);
  });
  const auto is_alike = [&](const Package* copy) { return copy->version == newest->version; };
  return is_in_source(newest) || llvm::all_of(copies, is_alike) ? newest : nullptr;
}

// What its library is built with.
std::vector<Dependency*> needs_of(Package& package) {
  std::vector<Dependency*> needs;
  for (Dependency& dependency : package.all_dependencies()) {
    if (!dependency.is_for_tests) needs.push_back(&dependency);
  }
  return needs;
}

class Resolver {
 public:
  Resolver(std::deque<Package>& packages, const Workspaces& workspaces) : packages_(packages) {
    for (Package& package : packages) {
      by_name_[package.name].push_back(&package);
      if (package.is_sdk || package.is_downloaded) continue;
      homes_[&package] = &workspaces.at(package.workspace);
      own_.push_back(&package);
    }
  }

  void resolve() {
    for (Package* package : own_) {
      const Workspace& home = *homes_.at(package);
      as_built_in(home, package);
      // Only these may lead back to the package.
      for (Dependency& dependency : package->dependencies) {
        if (!dependency.is_for_tests) continue;
        choices_.emplace_back(&dependency, as_built_in(home, find(dependency, *package, home)));
      }
    }
    for (const auto& [dependency, package] : choices_) {
      const Target* library = package != nullptr ? package->library() : nullptr;
      const bool is_renamed = dependency->key != dependency->package_name;
      dependency->package = package;
      dependency->name =
          library != nullptr && !is_renamed ? library->name : crate_name(dependency->key);
    }
    for (const auto& [package, home] : homes_) {
      llvm::append_range(package->cfg_setters, home->config_files);
    }
  }

 private:
  Package* find(const Dependency& dependency, const Package& user, const Workspace& workspace) {
    if (crate_name(dependency.package_name) == kSdkCrate) return &packages_.front();
    PackageList namesakes = by_name_.lookup(dependency.package_name);
    llvm::erase(namesakes, &user);
    for (const std::string& folder : workspace.override_folders) {
      for (Package* package : namesakes) {
        if (is_within(package->folder, folder)) return package;
      }
    }
    if (dependency.package != nullptr || namesakes.empty()) return dependency.package;
    for (Package* patch : workspace.patches) {
      if (llvm::is_contained(namesakes, patch) && may_satisfy(patch->version, dependency.version))
        return patch;
    }
    return downloaded_among(std::move(namesakes), dependency, user, workspace);
  }

  // The package itself, or a copy of it if its home builds it in another way.
  Package* as_built_in(const Workspace& workspace, Package* package) {
    if (package == nullptr || package->is_sdk) return package;
    const auto [known, is_new] = built_.try_emplace({package, &workspace}, package);
    if (!is_new) return known->second;
    const Workspace& home = *homes_.try_emplace(package, &workspace).first->second;
    const bool is_home = &home == &workspace;
    if (!is_home) as_built_in(home, package);
    // No program links what a procedural macro depends on.
    if (!is_home && package->is_procedural) return package;

    std::vector<Package*> chosen;
    for (const Dependency* dependency : needs_of(*package)) {
      chosen.push_back(as_built_in(workspace, find(*dependency, *package, workspace)));
    }
    const auto [variant, is_new_way] = variants_.try_emplace({package, chosen}, package);
    if (!is_home && !is_new_way) return known->second = variant->second;
    Package& built = is_home ? *package : add_copy(*package, workspace);
    for (const auto [index, dependency] : llvm::enumerate(needs_of(built))) {
      choices_.emplace_back(dependency, chosen[index]);
    }
    return known->second = variant->second = &built;
  }

  // Its programs and tests are built only at home.
  Package& add_copy(const Package& package, const Workspace& workspace) {
    Package& copy = packages_.emplace_back(package);
    copy.targets.resize(copy.library() != nullptr ? 1 : 0);
    copy.is_loaded_by_program = false;
    std::erase_if(copy.dependencies, std::mem_fn(&Dependency::is_for_tests));
    homes_[&copy] = &workspace;
    return copy;
  }

  std::deque<Package>& packages_;
  std::vector<Package*> own_;
  llvm::StringMap<PackageList> by_name_;
  // A downloaded package is at home in the first workspace that uses it.
  std::map<Package*, const Workspace*> homes_;
  std::map<std::pair<Package*, const Workspace*>, Package*> built_;
  std::map<std::pair<Package*, std::vector<Package*>>, Package*> variants_;
  // They are stored at the end, since find() reads a dependency as its manifest gives it.
  std::vector<std::pair<Dependency*, Package*>> choices_;
};

}  // namespace

std::string crate_name(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

void resolve_dependencies(std::deque<Package>& packages, const Workspaces& workspaces) {
  Resolver(packages, workspaces).resolve();
}

}  // namespace assertcat::rust

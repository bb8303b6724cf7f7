// Finds the package that each dependency stands for. The workspace that is built decides, also for
// the packages that it takes from elsewhere.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "languages/rust/cargo/packages.h"

namespace assertcat::rust {

// Of a Cargo.lock: the names of a package and of its dependency, and the latter's version.
using Lock = std::set<std::array<std::string, 3>>;

// What its root manifest and cargo's configuration say. In each list the first wins.
struct Workspace {
  std::string folder;
  std::vector<std::string> config_files;
  std::vector<std::string> override_folders;  // of `paths`
  std::vector<Package*> patches;              // of [patch] and [replace]
  std::vector<std::string> source_folders;    // that replace a registry or a repository
  std::function<const Lock&()> lock;          // large, and seldom needed
};

using Workspaces = std::map<std::string, Workspace, std::less<>>;  // by folder

[[nodiscard]] std::string crate_name(std::string name);

// Sets each dependency's `package`, and changes its `name` from the package's to that in code.
// Where workspaces build a library with different dependencies, it adds a copy for each further
// way. The first of `packages` is the SDK.
void resolve_dependencies(std::deque<Package>& packages, const Workspaces& workspaces);

}  // namespace assertcat::rust

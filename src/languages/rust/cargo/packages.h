// The packages of a tree, as their Cargo.toml files describe them.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/STLExtras.h>

#include "languages/front_end.h"

namespace assertcat::rust {

inline constexpr std::string_view kSdkCrate = "antithesis_sdk";

struct Package;

struct Dependency {
  std::string key;                    // as features name it
  std::string name;                   // as code names it
  std::string package_name;           // as its own Cargo.toml names it
  std::string version;                // as it is required
  Package* package = nullptr;         // null if it is not in the tree
  std::string platform;               // of [target.PLATFORM.dependencies]
  std::vector<std::string> features;  // with "default", unless that is turned off
  bool is_optional = false;
  bool is_for_tests = false;
  bool is_for_build = false;
  LeftOut left_out = LeftOut::kCfgOff;  // until select_features() turns it on
};

struct Target {
  enum class Type { kLibrary, kProgram, kTest, kExample };

  Type type = Type::kLibrary;
  std::string name;
  std::string path;  // of its root file
  std::vector<std::string> required_features;
};

struct Package {
  std::string folder;     // its real path
  std::string workspace;  // the folder that cargo runs rustc in
  std::string name;
  std::string version;
  std::vector<Target> targets;  // the library first
  std::vector<Dependency> dependencies;
  std::vector<Dependency> build_dependencies;  // which matter only for the features they turn on
  std::map<std::string, std::vector<std::string>, std::less<>> features;
  std::set<std::string, std::less<>> enabled;  // by select_features()
  std::vector<std::string> cfg_setters;        // its build script and cargo's configuration
  std::string error;                           // why its Cargo.toml cannot be read
  int error_line = 0;
  bool is_sdk = false;
  bool is_downloaded = false;  // vendored, or in cargo's cache
  bool is_procedural = false;
  bool has_first_resolver = false;
  bool is_built = false;                 // by select_features()
  bool asserts_through_precept = false;  // by mark_users_of_precept()
  bool is_loaded_by_program = false;     // a cdylib or staticlib

  [[nodiscard]] const Target* library() const;
  [[nodiscard]] bool makes_program() const;
  [[nodiscard]] auto all_dependencies() {
    return llvm::concat<Dependency>(dependencies, build_dependencies);
  }
};

// A .cargo/config.toml that cannot be read.
struct BrokenConfig {
  std::string path;
  std::string error;
  int error_line = 0;
};

// Those around the sources, the rest of their workspaces, and what they depend on by path.
class Packages {
 public:
  Packages(const Sources& sources, const Workers& workers);

  [[nodiscard]] std::deque<Package>& all() { return packages_; }
  // Stands for every copy of the SDK.
  [[nodiscard]] const Package& sdk() const { return packages_.front(); }
  // Stands in where there is no Cargo.toml.
  [[nodiscard]] Package& none() { return none_; }
  // Of each of `Sources::own`; null where no Cargo.toml is above it.
  [[nodiscard]] Package* owner_of(size_t source) const { return owners_[source]; }
  [[nodiscard]] const std::vector<BrokenConfig>& broken_configs() const { return broken_configs_; }

 private:
  class Loader;

  std::deque<Package> packages_;
  std::vector<Package*> owners_;
  std::vector<BrokenConfig> broken_configs_;
  Package none_;
};

}  // namespace assertcat::rust

#include "languages/rust/cargo/packages.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/GlobPattern.h>

#include "source/toml.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

using llvm::StringRef;
using Node = toml::node_view<const toml::node>;

std::string crate_name(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string text_of(Node node, std::string_view otherwise = "") {
  return node.value_or(std::string(otherwise));
}

std::vector<std::string> texts_of(Node node) {
  std::vector<std::string> texts;
  if (!node.is_array()) return texts;
  for (const toml::node& item : *node.as_array()) texts.push_back(text_of(Node(item)));
  return texts;
}

const toml::table& table_of(Node node) {
  static const toml::table kEmpty;
  return node.is_table() ? *node.as_table() : kEmpty;
}

// Cargo has long taken an underscore for a hyphen.
Node entry(Node table, const std::string& key) {
  return table[key] ? table[key] : table[crate_name(key)];
}

// What compatible versions share: "1" of "^1.4", and "0.2" of "0.2.7".
StringRef series_of(StringRef version) {
  version = version.ltrim("^~= ");
  return version.take_front(version.find('.', version.starts_with("0.") ? 2 : 0));
}

// Of the manifest at the root of a workspace.
bool has_first_resolver(Node root) {
  const Node edition = root["package"]["edition"];
  const std::string year =
      text_of(edition.is_table() ? root["workspace"]["package"]["edition"] : edition);
  return text_of(root["workspace"]["resolver"],
                 text_of(root["package"]["resolver"], year < "2021" ? "1" : "2")) == "1";
}

// False only if it is sure: a range of versions is not worked out.
bool may_satisfy(StringRef version, StringRef requirement) {
  if (version.empty() || requirement.find_first_of("<>*,xX") != StringRef::npos) return true;
  const StringRef series = series_of(requirement);
  return series.empty() || series == series_of(version) ||
         (series == "0" && version.starts_with("0."));
}

// The paths in [patch] and [replace], whatever source they are given for: cargo takes many
// spellings of a URL for one. A package there has the name of the one that it stands for.
std::vector<std::string> override_paths(Node root) {
  std::vector<const toml::table*> tables = {&table_of(root["replace"])};
  for (const auto& [source, patches] : table_of(root["patch"]))
    tables.push_back(&table_of(Node(patches)));
  std::vector<std::string> paths;
  for (const toml::table* table : tables) {
    for (const auto& [key, value] : *table) {
      if (const Node path = Node(value)["path"]) paths.push_back(text_of(path));
    }
  }
  return paths;
}

struct TargetFolder {
  Target::Type type;
  const char* table;
  const char* folder;
  const char* automatic;
};

constexpr auto kTargetFolders = std::to_array<TargetFolder>({
    {Target::Type::kProgram, "bin", "src/bin", "autobins"},
    {Target::Type::kTest, "test", "tests", "autotests"},
    {Target::Type::kTest, "bench", "benches", "autobenches"},
    {Target::Type::kExample, "example", "examples", "autoexamples"},
});

}  // namespace

class Packages::Loader {
 public:
  Loader(const Sources& sources, std::deque<Package>& packages, const Workers& workers)
      : files_(sources.files), catalog_(sources.catalog), packages_(packages), workers_(workers) {
    packages_.push_back({.name = std::string(kSdkCrate),
                         .features = {{"default", {"full"}}, {"full", {}}},
                         .is_sdk = true});
  }

  // On all threads, those that are likely to be asked for.
  void read_manifests_above(std::span<const SourceFile> sources) {
    std::vector<std::pair<const std::string, Manifest>*> unread;
    for (const SourceFile& source : sources) {
      for (std::string_view folder = parent_of(source.real_path); is_within(folder, catalog_);
           folder = parent_of(folder)) {
        if (manifests_.contains(folder)) break;
        unread.push_back(&*manifests_.try_emplace(std::string(folder)).first);
      }
    }
    workers_.for_each("Reading Cargo.toml", unread.size(), [&](size_t item, unsigned) {
      unread[item]->second = read_manifest(unread[item]->first);
    });
  }

  Package* package_around(std::string_view folder) {
    const auto [known, is_new] = around_.try_emplace(std::string(folder));
    if (!is_new) return known->second;
    known->second = manifest_in(folder).package;
    if (known->second == nullptr && folder.size() > 1) {
      known->second = package_around(parent_of(folder));
    }
    return known->second;
  }

  void describe_all() {
    // Each may bring in more.
    for (size_t index = 1; index < packages_.size(); ++index) describe(packages_[index]);
    workers_.for_each("Finding Rust targets", packages_.size(), [&](size_t item, unsigned) {
      if (!packages_[item].is_sdk) add_own_parts(packages_[item]);
    });
    std::multimap<std::string, Package*> downloaded;
    for (Package& package : packages_) {
      if (package.is_downloaded) downloaded.emplace(package.name, &package);
    }
    for (Package& package : packages_) {
      for (Dependency& dependency : package.dependencies) {
        if (dependency.package == nullptr) dependency.package = override_of(dependency, package);
        link(dependency, downloaded);
      }
    }
  }

 private:
  struct Manifest {
    toml::table table;
    std::optional<Package> unlisted;  // until it is asked for
    Package* package = nullptr;
  };

  [[nodiscard]] std::string real_path(std::string_view folder, std::string_view name) const {
    // The folder's path is real, so only the steps from there can be links.
    std::string path(name.starts_with('/') ? "/" : folder);
    for (const StringRef step : llvm::split(name, '/')) {
      if (step == "..") path.resize(parent_of(path).size());
      if (step.empty() || step == "." || step == "..") continue;
      path = join_path(path, step);
      const ErrorOr<FileStatus> status = files_.status(path);
      if (!status) return "";
      if (status->type != FileType::kSymlink) continue;
      const ErrorOr<Resolved> found = resolve(files_, path);
      if (!found) return "";
      path = found->path;
    }
    return path;
  }

  [[nodiscard]] bool has(std::string_view folder, std::string_view name) const {
    return !real_path(folder, name).empty();
  }

  [[nodiscard]] std::vector<std::string> names_in(const std::string& folder) const {
    std::vector<std::string> names;
    if (const auto entries = files_.list(folder)) {
      for (const DirectoryEntry& each : *entries) names.push_back(each.name);
    }
    std::ranges::sort(names);
    return names;
  }

  // What the user asks to scan is their own, wherever it came from.
  [[nodiscard]] bool is_downloaded(std::string_view folder) const {
    if (is_within(catalog_, folder)) return false;
    for (const std::string_view store : {"/git/checkouts/", "/lib/rustlib/"}) {
      if (contains(folder, store) && !contains(catalog_, store)) return true;
    }
    if (has(folder, ".cargo-checksum.json") || has(folder, ".cargo-ok")) return true;
    // A merge leaves a file of this name too.
    if (!has(folder, "Cargo.toml.orig")) return false;
    const ErrorOr<std::string> text = files_.read(real_path(folder, "Cargo.toml"), kMaxTomlBytes);
    return text && text->starts_with("# THIS FILE IS AUTOMATICALLY GENERATED BY CARGO");
  }

  [[nodiscard]] Manifest read_manifest(std::string_view folder) const {
    if (!files_.status(join_path(folder, "Cargo.toml"))) return {};
    Package package{.folder = std::string(folder)};
    Manifest manifest{parse(package)};
    if (package.error.empty() && !manifest.table.contains("package")) return manifest;
    package.name = text_of(Node(manifest.table)["package"]["name"]);
    package.is_sdk = crate_name(package.name) == kSdkCrate;
    package.version = text_of(Node(manifest.table)["package"]["version"]);
    package.is_downloaded = is_downloaded(folder);
    manifest.unlisted = std::move(package);
    return manifest;
  }

  const Manifest& manifest_in(std::string_view folder) {
    const auto [known, is_new] = manifests_.try_emplace(std::string(folder));
    Manifest& manifest = known->second;
    if (is_new) manifest = read_manifest(folder);
    if (manifest.unlisted)
      manifest.package = &packages_.emplace_back(std::move(*manifest.unlisted));
    manifest.unlisted.reset();
    return manifest;
  }

  toml::table parse(Package& package) const {
    const ErrorOr<std::string> text =
        files_.read(real_path(package.folder, "Cargo.toml"), kMaxTomlBytes);
    if (!text) {
      package.error = describe_read_error(text.getError(), kMaxTomlBytes);
    } else if (!is_utf8(*text) || contains(*text, std::string_view("\0", 1))) {
      package.error = "it is not UTF-8 text";
    } else if (has_too_many_dots(*text)) {
      package.error = fmt::format("a line has more than {} dots", kMaxDotsInTomlLine);
    } else {
      try {
        return toml::parse(*text);
      } catch (const toml::parse_error& error) {
        package.error = fmt::format("it is not valid TOML: {}", error.description());
        package.error_line = static_cast<int>(error.source().begin.line);
      }
    }
    return {};
  }

  std::string find_workspace(const Package& package, Node manifest) {
    if (const Node named = manifest["package"]["workspace"]) {
      const std::string folder = real_path(package.folder, text_of(named));
      if (!folder.empty()) return folder;
    }
    for (std::string_view folder = package.folder;; folder = parent_of(folder)) {
      const Node workspace = Node(manifest_in(folder).table)["workspace"];
      const auto holds = [&](const std::string& name) {
        return is_within(package.folder, join_path(folder, StringRef(name).rtrim('/')));
      };
      if (workspace && (llvm::none_of(texts_of(workspace["exclude"]), holds) ||
                        llvm::any_of(texts_of(workspace["members"]), holds))) {
        return std::string(folder);
      }
      if (folder.size() <= 1) return package.folder;
    }
  }

  void load_members(const std::string& folder, StringRef pattern) {
    if (folder.empty()) return;
    if (pattern.empty()) {
      manifest_in(folder);
      return;
    }
    const auto [first, rest] = pattern.split('/');
    if (first.find_first_of("*?[") == StringRef::npos) {
      load_members(real_path(folder, first), rest);
      return;
    }
    llvm::Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(first);
    if (!glob) {
      llvm::consumeError(glob.takeError());
      return;
    }
    for (const std::string& name : names_in(folder)) {
      if (glob->match(name)) load_members(real_path(folder, name), rest);
    }
  }

  void describe(Package& package) {
    const Node manifest(manifest_in(package.folder).table);
    package.workspace = find_workspace(package, manifest);
    if (package.is_sdk) return;
    const Node root(manifest_in(package.workspace).table);
    if (!package.is_downloaded && workspaces_.insert(package.workspace).second) {
      for (const std::string& member : texts_of(root["workspace"]["members"])) {
        load_members(package.workspace, member);
      }
      for (const std::string& path : override_paths(root)) {
        const std::string folder = real_path(package.workspace, path);
        Package* other = folder.empty() ? nullptr : manifest_in(folder).package;
        if (other != nullptr) overrides_.emplace(other->name, std::pair(package.workspace, other));
      }
    }
    package.has_first_resolver = has_first_resolver(root);
    add_dependencies(package, manifest, "", root);
    for (const auto& [platform, tables] : table_of(manifest["target"])) {
      add_dependencies(package, Node(tables), platform.str(), root);
    }
  }

  // Those that concern no other package.
  void add_own_parts(Package& package) const {
    const Node manifest(manifests_.at(package.folder).table);
    for (const auto& [name, implied] : table_of(manifest["features"])) {
      package.features[std::string(name.str())] = texts_of(Node(implied));
    }
    add_library(package, manifest["lib"]);
    if (!package.is_downloaded) {
      for (const TargetFolder& kind : kTargetFolders) add_targets(package, manifest, kind);
    }
    for (std::string path :
         {real_path(package.folder, text_of(manifest["package"]["build"], "build.rs")),
          real_path(package.workspace, ".cargo/config.toml")}) {
      if (!path.empty()) package.cfg_setters.push_back(std::move(path));
    }
  }

  void add_dependencies(Package& package, Node tables, std::string_view platform, Node root) {
    for (const bool is_for_tests : {false, true}) {
      if (is_for_tests && package.is_downloaded) continue;
      for (const auto& [key, value] :
           table_of(entry(tables, is_for_tests ? "dev-dependencies" : "dependencies"))) {
        Dependency dependency = read_dependency(package, key.str(), Node(value), root);
        dependency.platform = platform;
        dependency.is_for_tests = is_for_tests;
        package.dependencies.push_back(std::move(dependency));
      }
    }
  }

  // Until link(), the name is that of the package.
  Dependency read_dependency(const Package& package, std::string_view key, Node own, Node root) {
    const bool inherits = own["workspace"].value_or(false);
    const Node source = inherits ? root["workspace"]["dependencies"][key] : own;
    Dependency dependency{.key = std::string(key),
                          .name = text_of(source["package"], key),
                          .version = text_of(source.is_table() ? source["version"] : source),
                          .features = texts_of(source["features"]),
                          .is_optional = own["optional"].value_or(false)};
    if (inherits) llvm::append_range(dependency.features, texts_of(own["features"]));
    if (entry(source, "default-features").value_or(true) ||
        entry(own, "default-features").value_or(false)) {
      dependency.features.emplace_back("default");
    }
    if (source["path"]) {
      const std::string folder =
          real_path(inherits ? package.workspace : package.folder, text_of(source["path"]));
      if (!folder.empty()) dependency.package = manifest_in(folder).package;
    }
    return dependency;
  }

  // A workspace's overrides also hold in what it downloads.
  [[nodiscard]] Package* override_of(const Dependency& dependency, const Package& user) const {
    for (const auto& [workspace, package] :
         llvm::make_second_range(llvm::make_range(overrides_.equal_range(dependency.name)))) {
      if ((user.is_downloaded || workspace == user.workspace) && package != &user &&
          may_satisfy(package->version, dependency.version))
        return package;
    }
    return nullptr;
  }

  void link(Dependency& dependency, const std::multimap<std::string, Package*>& downloaded) {
    if (crate_name(dependency.name) == kSdkCrate) {
      dependency.package = &packages_.front();
    } else if (dependency.package == nullptr) {
      std::vector<Package*> copies;
      llvm::append_range(copies, llvm::make_second_range(
                                     llvm::make_range(downloaded.equal_range(dependency.name))));
      if (copies.size() > 1) {
        std::erase_if(copies, [&](const Package* copy) {
          return series_of(copy->version) != series_of(dependency.version);
        });
      }
      if (copies.size() == 1) dependency.package = copies[0];
    }
    const Target* library = dependency.package != nullptr ? dependency.package->library() : nullptr;
    const bool is_renamed = dependency.key != dependency.name;
    dependency.name =
        library != nullptr && !is_renamed ? library->name : crate_name(dependency.key);
  }

  void add_library(Package& package, Node table) const {
    const std::string path = text_of(table["path"], "src/lib.rs");
    if (!has(package.folder, path)) return;
    package.targets.push_back({.name = crate_name(text_of(table["name"], package.name)),
                               .path = join_path(package.folder, path)});
    package.is_procedural = entry(table, "proc-macro").value_or(false);
    package.is_loaded_by_program =
        !package.is_downloaded &&
        llvm::any_of(texts_of(entry(table, "crate-type")),
                     [](StringRef type) { return type == "cdylib" || type == "staticlib"; });
  }

  void add_targets(Package& package, Node manifest, const TargetFolder& kind) const {
    std::map<std::string, std::string> found;  // paths, by name
    if (kind.type == Target::Type::kProgram && has(package.folder, "src/main.rs")) {
      found[package.name] = "src/main.rs";
    }
    const std::string folder = real_path(package.folder, kind.folder);
    for (const std::string& name : folder.empty() ? std::vector<std::string>() : names_in(folder)) {
      StringRef stem = name;
      const std::string path =
          join_path(kind.folder, stem.consume_back(".rs") ? name : name + "/main.rs");
      if (has(package.folder, path)) found[stem.str()] = path;
    }
    std::set<std::string> declared;
    const toml::array* tables = manifest[kind.table].as_array();
    for (size_t index = 0; tables != nullptr && index < tables->size(); ++index) {
      const Node table = manifest[kind.table][index];
      const std::string name = text_of(table["name"]);
      const std::string path = text_of(table["path"], found[name]);
      found.erase(name);
      if (path.empty()) continue;
      declared.insert(real_path(package.folder, path));
      package.targets.push_back({kind.type, crate_name(name), join_path(package.folder, path),
                                 texts_of(table["required-features"])});
    }
    if (!manifest["package"][kind.automatic].value_or(true)) return;
    for (const auto& [name, path] : found) {
      if (declared.contains(real_path(package.folder, path))) continue;
      package.targets.push_back({kind.type, crate_name(name), join_path(package.folder, path)});
    }
  }

  const FileSystem& files_;
  std::string catalog_;
  std::deque<Package>& packages_;
  const Workers& workers_;
  std::map<std::string, Manifest, std::less<>> manifests_;
  std::map<std::string, Package*> around_;
  std::set<std::string> workspaces_;
  // By name, each with the workspace that gives it.
  std::multimap<std::string, std::pair<std::string, Package*>> overrides_;
};

const Target* Package::library() const {
  return !targets.empty() && targets[0].type == Target::Type::kLibrary ? targets.data() : nullptr;
}

bool Package::makes_program() const {
  return is_loaded_by_program ||
         std::ranges::count(targets, Target::Type::kProgram, &Target::type) > 0;
}

Packages::Packages(const Sources& sources, const Workers& workers) {
  Loader loader(sources, packages_, workers);
  loader.read_manifests_above(sources.own);
  for (const SourceFile& source : sources.own) {
    owners_.push_back(loader.package_around(parent_of(source.real_path)));
  }
  loader.describe_all();
}

}  // namespace assertcat::rust

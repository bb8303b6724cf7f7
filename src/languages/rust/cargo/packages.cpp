#include "languages/rust/cargo/packages.h"

#include <algorithm>
#include <functional>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/GlobPattern.h>

#include "languages/rust/cargo/resolve.h"
#include "source/toml.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

using llvm::StringRef;
using Node = toml::node_view<const toml::node>;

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
Node entry(Node table, std::string_view key) {
  return table[key] ? table[key] : table[crate_name(std::string(key))];
}

// Of the manifest at the root of a workspace.
bool has_first_resolver(Node root) {
  const Node edition = root["package"]["edition"];
  const std::string year =
      text_of(edition.is_table() ? root["workspace"]["package"]["edition"] : edition);
  return text_of(root["workspace"]["resolver"],
                 text_of(root["package"]["resolver"], year < "2021" ? "1" : "2")) == "1";
}

// The paths in [patch] and [replace], whatever source they are given for: cargo takes many
// spellings of a URL for one. A package there has the name of the one that it stands for.
std::vector<std::string> patch_paths(Node root) {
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

Lock read_lock(const toml::table& file) {
  Lock lock;
  const toml::array* packages = file["package"].as_array();
  if (packages == nullptr) return lock;
  llvm::StringMap<std::string> versions;
  for (const toml::node& package : *packages) {
    versions[text_of(Node(package)["name"])] = text_of(Node(package)["version"]);
  }
  for (const toml::node& package : *packages) {
    // Each is "NAME VERSION (SOURCE)", cut short where that is unambiguous.
    for (const std::string& dependency : texts_of(Node(package)["dependencies"])) {
      const auto [name, rest] = StringRef(dependency).split(' ');
      lock.insert({text_of(Node(package)["name"]), name.str(),
                   rest.empty() ? versions.lookup(name) : rest.split(' ').first.str()});
    }
  }
  return lock;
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
  Loader(const Sources& sources, Packages& result, const Workers& workers)
      : files_(sources.files),
        catalog_(sources.catalog),
        packages_(result.packages_),
        broken_configs_(result.broken_configs_),
        workers_(workers) {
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
    const auto [known, is_new] = around_.try_emplace(folder);
    if (!is_new) return known->second;
    Package*& package = known->second;
    package = manifest_in(folder).package;
    if (package == nullptr && folder.size() > 1) package = package_around(parent_of(folder));
    return package;
  }

  void describe_all() {
    // Each may bring in more.
    for (size_t index = 1; index < packages_.size(); ++index) describe(packages_[index]);
    workers_.for_each("Finding Rust targets", packages_.size(), [&](size_t item, unsigned) {
      if (!packages_[item].is_sdk) add_own_parts(packages_[item]);
    });
    resolve_dependencies(packages_, workspaces_);
  }

 private:
  struct Manifest {
    toml::table table;
    std::optional<Package> unlisted;  // until it is asked for
    Package* package = nullptr;
  };

  struct Config {
    std::string path;  // "" if the folder has none
    toml::table table;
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
    Manifest manifest{parse(real_path(folder, "Cargo.toml"), package.error, package.error_line)};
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

  const Config& config_in(std::string_view folder) {
    const auto [known, is_new] = configs_.try_emplace(folder);
    Config& config = known->second;
    if (!is_new) return config;
    config.path = real_path(folder, ".cargo/config");
    if (config.path.empty()) config.path = real_path(folder, ".cargo/config.toml");
    if (config.path.empty()) return config;
    BrokenConfig broken{config.path};
    config.table = parse(config.path, broken.error, broken.error_line);
    if (!broken.error.empty()) broken_configs_.push_back(std::move(broken));
    return config;
  }

  toml::table parse(const std::string& path, std::string& error, int& error_line) const {
    const ErrorOr<std::string> text = files_.read(path, kMaxTomlBytes);
    if (!text) {
      error = describe_read_error(text.getError(), kMaxTomlBytes);
    } else if (!is_utf8(*text) || contains(*text, std::string_view("\0", 1))) {
      error = "it is not UTF-8 text";
    } else if (has_too_many_dots(*text)) {
      error = fmt::format("a line has more than {} dots", kMaxDotsInTomlLine);
    } else {
      try {
        return toml::parse(*text);
      } catch (const toml::parse_error& fault) {
        error = fmt::format("it is not valid TOML: {}", fault.description());
        error_line = static_cast<int>(fault.source().begin.line);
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

  void add_patches(Workspace& workspace, std::string_view folder, Node table) {
    for (const std::string& path : patch_paths(table)) {
      const std::string real = real_path(folder, path);
      Package* patch = real.empty() ? nullptr : manifest_in(real).package;
      if (patch != nullptr) workspace.patches.push_back(patch);
    }
  }

  // Cargo merges the files from where it runs up to the root, and the nearest wins.
  void add_configs(Workspace& workspace) {
    std::map<std::string, std::string> replacements, directories;  // by the name of a source
    for (std::string_view folder = workspace.folder;; folder = parent_of(folder)) {
      const Config& config = config_in(folder);
      const Node table(config.table);
      if (!config.path.empty()) workspace.config_files.push_back(config.path);
      for (const std::string& path : texts_of(table["paths"])) {
        const std::string real = real_path(folder, path);
        load_members(real, "");
        if (!real.empty()) workspace.override_folders.push_back(real);
      }
      add_patches(workspace, folder, table);
      for (const auto& [name, source] : table_of(table["source"])) {
        if (const Node other = Node(source)["replace-with"])
          replacements.emplace(name.str(), text_of(other));
        if (const Node path = Node(source)["directory"])
          directories.emplace(name.str(), real_path(folder, text_of(path)));
      }
      if (folder.size() <= 1) break;
    }
    for (const std::string& name : llvm::make_second_range(replacements)) {
      const std::string& folder = directories[name];
      if (folder.empty() || llvm::is_contained(workspace.source_folders, folder)) continue;
      workspace.source_folders.push_back(folder);
      load_members(folder, "*");
    }
  }

  const Lock& lock_in(const std::string& folder) {
    const auto [known, is_new] = locks_.try_emplace(folder);
    if (is_new) {
      BrokenConfig ignored;  // a workspace need not have one
      known->second =
          read_lock(parse(real_path(folder, "Cargo.lock"), ignored.error, ignored.error_line));
    }
    return known->second;
  }

  void add_workspace(const std::string& folder, Node root) {
    const auto [entry, is_new] = workspaces_.try_emplace(folder);
    if (!is_new) return;
    entry->second.folder = folder;
    entry->second.lock = std::bind_front(&Loader::lock_in, this, folder);
    for (const std::string& member : texts_of(root["workspace"]["members"])) {
      load_members(folder, member);
    }
    add_configs(entry->second);
    add_patches(entry->second, folder, root);
  }

  void describe(Package& package) {
    const Node manifest(manifest_in(package.folder).table);
    package.workspace = find_workspace(package, manifest);
    if (package.is_sdk) return;
    const Node root(manifest_in(package.workspace).table);
    if (!package.is_downloaded) add_workspace(package.workspace, root);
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
    std::string script =
        real_path(package.folder, text_of(manifest["package"]["build"], "build.rs"));
    if (!script.empty()) package.cfg_setters.push_back(std::move(script));
  }

  void add_dependencies(Package& package, Node tables, std::string_view platform, Node root) {
    const auto add = [&](std::string_view kind, std::vector<Dependency>& list,
                         bool Dependency::* purpose) {
      const toml::table& table = table_of(entry(tables, kind));
      list.reserve(list.size() + table.size());
      for (const auto& [key, value] : table) {
        Dependency& added =
            list.emplace_back(read_dependency(package, key.str(), Node(value), root));
        added.platform = platform;
        if (purpose != nullptr) added.*purpose = true;
      }
    };
    add("dependencies", package.dependencies, nullptr);
    add("build-dependencies", package.build_dependencies, &Dependency::is_for_build);
    if (!package.is_downloaded)
      add("dev-dependencies", package.dependencies, &Dependency::is_for_tests);
  }

  // Until it is resolved, the name is that of the package.
  Dependency read_dependency(const Package& package, std::string_view key, Node own, Node root) {
    const bool inherits = own["workspace"].value_or(false);
    const Node source = inherits ? root["workspace"]["dependencies"][key] : own;
    Dependency dependency{.key = std::string(key),
                          .name = text_of(source["package"], key),
                          .package_name = text_of(source["package"], key),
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
  std::vector<BrokenConfig>& broken_configs_;
  const Workers& workers_;
  std::map<std::string, Manifest, std::less<>> manifests_;
  llvm::StringMap<Package*> around_;
  llvm::StringMap<Config> configs_;
  llvm::StringMap<Lock> locks_;
  Workspaces workspaces_;
};

const Target* Package::library() const {
  return !targets.empty() && targets[0].type == Target::Type::kLibrary ? targets.data() : nullptr;
}

bool Package::makes_program() const {
  return is_loaded_by_program ||
         std::ranges::count(targets, Target::Type::kProgram, &Target::type) > 0;
}

Packages::Packages(const Sources& sources, const Workers& workers) {
  Loader loader(sources, *this, workers);
  loader.read_manifests_above(sources.own);
  for (const SourceFile& source : sources.own) {
    owners_.push_back(loader.package_around(parent_of(source.real_path)));
  }
  loader.describe_all();
}

}  // namespace assertcat::rust

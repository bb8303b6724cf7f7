#include "project/outside.h"

#include <algorithm>
#include <map>
#include <set>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/xxhash.h>

#include "support/error.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat {
namespace {

using Type = Observation::Type;

// Collects each real file once, unless the catalog has it or was told to leave it out.
class Candidates {
 public:
  Candidates(const Project& found, const Workers& workers)
      : scope_(found.scope), workers_(workers), excluded_(found.excluded) {
    cataloged_.reserve(found.walk.entries.size());
    for (const WalkEntry& entry : found.walk.entries) {
      if (!entry.ignored || entry.ignored == Ignored::kUnreadable ||
          entry.ignored == Ignored::kOtherType) {
        cataloged_.insert(entry.target);
      }
    }
  }

  [[nodiscard]] bool is_cataloged(const std::string& real_path) const {
    return cataloged_.contains(real_path);
  }

  enum class WithBuilt { kYes, kNo };

  enum class Exclusions { kApply, kIgnore };

  void add(const Walk& listing, WithBuilt with_built, Exclusions exclusions = Exclusions::kApply) {
    for (const WalkEntry& entry : listing.entries) {
      const bool wanted =
          entry.selected() && entry.language->is_read() &&
          (entry.language->form != Language::Form::kBuilt || with_built == WithBuilt::kYes);
      const bool is_script = entry.ignored == Ignored::kOtherType;
      if (!wanted && !is_script && entry.ignored != Ignored::kUnreadable) continue;
      if (is_cataloged(entry.target)) continue;
      if (exclusions == Exclusions::kApply && is_within_any(entry.target, excluded_)) continue;
      if (taken_.insert(entry.target).second) entries_.push_back(entry);
    }
  }

  void add_below(const std::string& path, WithBuilt with_built,
                 Exclusions exclusions = Exclusions::kApply) {
    if (exclusions == Exclusions::kApply && !listed_.insert(path).second) return;
    try {
      WalkOptions options{WalkOptions::Mode::kSources};
      if (exclusions == Exclusions::kApply) options.excludes = scope_.scan.walk.excludes;
      add(walk(*scope_.files, path, options, workers_), with_built, exclusions);
    } catch (const Error& error) {
      add({.entries = {{.path = path,
                        .target = path,
                        .detail = error.what(),
                        .ignored = Ignored::kUnreadable}}},
          with_built, exclusions);
    }
  }

  std::vector<WalkEntry> take() { return std::move(entries_); }

 private:
  const Scope& scope_;
  const Workers& workers_;
  const std::set<std::string, std::less<>>& excluded_;
  llvm::DenseSet<llvm::StringRef> cataloged_;
  llvm::StringSet<> taken_, listed_;
  std::vector<WalkEntry> entries_;
};

std::vector<IgnoredLink> find_ignored_links(const FileSystem& files, const Walk& catalog,
                                            const Walk& system) {
  std::vector<IgnoredLink> links;
  for (const WalkEntry& entry : catalog.entries) {
    if (entry.ignored != Ignored::kSecondSymlink) continue;
    const ErrorOr<Resolved> target = resolve(files, entry.target);
    const ErrorOr<Resolved> link =
        resolve(files, join_path(catalog.catalog, entry.path), FollowLast::kNo);
    if (!target || !link || target->path == "/") continue;
    // All that a link back up the tree leads to is in a whole system's listing, under its own name.
    if (!system.entries.empty() && is_within(link->path, target->path)) continue;
    links.push_back({entry.path, target->path});
  }
  return links;
}

// Calls `visit` with the file of each site, unresolved site and observation.
void for_each_file(const Catalog& catalog, llvm::function_ref<void(const std::string&)> visit) {
  for (const auto& site : catalog.sites) visit(site.location.file);
  for (const auto& site : catalog.unresolved) visit(site.location.file);
  for (const auto& observation : catalog.observations) visit(observation.location.file);
}

void drop_files(Catalog& catalog, llvm::function_ref<bool(const std::string&)> is_dropped) {
  const auto dropped = [&](const auto& item) { return is_dropped(item.location.file); };
  std::erase_if(catalog.sites, dropped);
  std::erase_if(catalog.unresolved, dropped);
  std::erase_if(catalog.observations, dropped);
}

// The catalog's interpreted files are scanned along, as a file outside may import a wrapper from
// them.
Catalog extract_outside(const Scope& scope, const Walk& catalog, std::vector<WalkEntry> entries,
                        const Workers& workers) {
  const auto is_interpreted = [](const WalkEntry& entry) {
    return entry.selected() && entry.language->form == Language::Form::kInterpreted &&
           entry.language->is_read();
  };
  if (std::ranges::any_of(entries, is_interpreted)) {
    std::ranges::copy_if(catalog.entries, std::back_inserter(entries), is_interpreted);
  }
  std::ranges::sort(entries, {}, &WalkEntry::path);
  Catalog outside =
      extract(*scope.files, {catalog.catalog, std::move(entries)}, scope.scan, workers);
  drop_files(outside, [](const std::string& file) { return !file.starts_with('/'); });
  outside.notes.clear();
  std::erase_if(outside.sites, [](const Site& site) { return !site.in_manifest(); });
  std::erase_if(outside.observations, [](const Observation& seen) {
    return seen.type == Type::kInactiveSite || seen.type == Type::kSdkCompiledOut;
  });
  return outside;
}

using RealPaths = std::map<std::string_view, std::string_view>;

// Of the cataloged files in which something was found.
RealPaths real_paths_of(const Project& found) {
  llvm::DenseSet<llvm::StringRef> files;
  for_each_file(found.catalog, [&](const std::string& file) { files.insert(file); });
  RealPaths paths;
  for (const WalkEntry& entry : found.walk.entries) {
    if (files.contains(entry.path)) paths.emplace(entry.path, entry.target);
  }
  return paths;
}

void note_setup_calls(const RealPaths& real_paths, Project& found) {
  for (const Catalog* catalog : {&found.catalog, &found.outside}) {
    for (const Observation& seen : catalog->observations) {
      if (seen.type != Type::kSetupComplete) continue;
      const auto cataloged = real_paths.find(seen.location.file);
      const std::string_view real =
          cataloged == real_paths.end() ? seen.location.file : cataloged->second;
      for (CommandFacts& facts : found.commands) {
        if (facts.command.real_path == real) facts.setup_calls.push_back(seen.location);
      }
    }
  }
}

// Whatever is wrong with a copy is said of the cataloged file, unless only the copy can be read.
void drop_copies(const FileSystem& files, const RealPaths& real_paths, const Catalog& catalog,
                 Catalog& outside) {
  const auto hash_of = [&](std::string_view path) -> std::optional<uint64_t> {
    const ErrorOr<std::string> text = files.read(std::string(path), kMaxTextBytes);
    if (!text) return std::nullopt;
    return llvm::xxh3_64bits(*text);
  };
  std::map<std::string, std::optional<uint64_t>> hashes;
  for_each_file(outside, [&](const std::string& file) {
    if (!hashes.contains(file)) hashes[file] = hash_of(file);
  });
  if (hashes.empty()) return;
  std::set<std::string_view> unread_files;
  for (const Observation& seen : catalog.observations) {
    if (seen.type == Type::kNotRead) unread_files.insert(seen.location.file);
  }
  for (const Site& site : catalog.sites) unread_files.erase(site.location.file);
  std::set<std::optional<uint64_t>> cataloged;
  std::set<std::optional<uint64_t>> unread;
  for (const auto& [path, real_path] : real_paths) {
    if (const auto hash = hash_of(real_path))
      (unread_files.contains(path) ? unread : cataloged).insert(hash);
  }
  drop_files(outside, [&](const std::string& file) { return cataloged.contains(hashes[file]); });
  std::erase_if(outside.observations, [&](const Observation& seen) {
    return unread.contains(hashes[seen.location.file]);
  });
}

// The faults of a test command outside the catalog are no gaps in a manifest.
void keep_observations_behind_links(Project& found) {
  std::set<std::string, std::less<>> targets;
  for (const IgnoredLink& link : found.ignored_links) targets.insert(link.real_target);
  std::erase_if(found.outside.observations, [&](const Observation& seen) {
    return !is_within_any(seen.location.file, targets);
  });
}

// An image is full of files that do not concern us, so one that cannot be read is no finding.
void set_unreadable_files_aside(Project& found) {
  const auto is_unreadable = [](const Observation& seen) { return seen.type == Type::kUnreadable; };
  std::ranges::copy_if(found.outside.observations, std::back_inserter(found.unreadable_outside),
                       is_unreadable);
  std::erase_if(found.outside.observations, is_unreadable);
}

}  // namespace

Walk list_system(const Scope& scope, const Walk& catalog, const Workers& workers) {
  WalkOptions options{WalkOptions::Mode::kSources, scope.scan.walk.excludes};
  std::vector<WalkEntry> known;
  // The catalog may hold most of the tree, such as a virtual environment.
  if (scope.scan.shortcuts == Shortcuts::kOn && catalog.catalog != "/") {
    for (const WalkEntry& entry : catalog.entries) {
      if (entry.ignored) continue;
      const bool is_folder = entry.type == FileType::kDirectory;
      if (is_folder && !options.walked_folders.insert(entry.target).second) continue;
      known.emplace_back(entry).path = entry.target;
    }
  }
  Walk system = walk(*scope.files, "/", options, workers);
  std::ranges::move(known, std::back_inserter(system.entries));
  return system;
}

void add_outside(const Walk& system, const Workers& workers, Project& found) {
  const Scope& scope = found.scope;
  found.ignored_links = find_ignored_links(*scope.files, found.walk, system);
  if (found.ignored_links.empty() && system.entries.empty() && found.templates.templates.empty()) {
    return;
  }
  using WithBuilt = Candidates::WithBuilt;
  for (const WalkEntry& entry : found.walk.entries) {
    if (entry.ignored != Ignored::kExcluded) continue;
    const ErrorOr<Resolved> real = resolve(*scope.files, entry.target);
    if (real) found.excluded.insert(real->path);
  }
  Candidates candidates(found, workers);
  for (const IgnoredLink& link : found.ignored_links) {
    if (!candidates.is_cataloged(link.real_target)) {
      candidates.add_below(link.real_target, WithBuilt::kYes);
    }
  }
  candidates.add(system, WithBuilt::kNo);
  // A glob may have pruned a folder above them from `system`, or match what a command links to.
  for (const TestTemplate& folder : found.templates.templates) {
    candidates.add_below(folder.path, WithBuilt::kNo);
  }
  for (const CommandFacts& facts : found.commands) {
    candidates.add_below(facts.command.real_path, WithBuilt::kNo, Candidates::Exclusions::kIgnore);
  }
  found.outside = extract_outside(scope, found.walk, candidates.take(), workers);
  set_unreadable_files_aside(found);
  if (scope.extent != Extent::kEverything && !scope.names_templates) {
    keep_observations_behind_links(found);
  }
  const RealPaths real_paths = real_paths_of(found);
  note_setup_calls(real_paths, found);
  drop_copies(*scope.files, real_paths, found.catalog, found.outside);
}

}  // namespace assertcat

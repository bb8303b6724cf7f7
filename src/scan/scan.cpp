#include "scan/scan.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringSet.h>

#include "languages/registry.h"
#include "scan/not_read.h"
#include "support/text.h"
#include "trees/chosen_parts.h"
#include "trees/path.h"
#include "trees/read_monitor.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

std::function<bool(std::string_view)> exclusion_test(const FileSystem& files, const Walk& walked,
                                                     const WalkOptions& options) {
  llvm::StringSet<> targets;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored != Ignored::kExcluded || entry.type != FileType::kSymlink) continue;
    const ErrorOr<Resolved> target = resolve(files, join_path(walked.catalog, entry.path));
    if (target) targets.insert(target->path);
  }
  return [globs = std::make_shared<Excludes>(options.excludes), targets = std::move(targets)](
             std::string_view path) { return globs->match(path) || targets.contains(path); };
}

// Languages that share a front end are read in one call, as the first of them.
const Language* reader_of(const Language* language) {
  if (language == nullptr || !language->is_read()) return language;
  return *std::ranges::find(all_languages(), language->extract, &Language::extract);
}

Catalog extract_language(const Language& language, const Sources& sources, const Workers& workers) {
  if (!language.is_read()) {
    if (sources.own.empty()) return {};
    const std::string files =
        counted(sources.own.size(), fmt::format("{} file was", language.title),
                fmt::format("{} files were", language.title));
    return {.notes = {fmt::format("{} not read: the platform catalogs {} itself", files,
                                  language.title)}};
  }
  Catalog catalog = language.extract(sources, workers);
  for (Site& site : catalog.sites) {
    if (site.language == nullptr) site.language = &language;
  }
  for (UnresolvedSite& site : catalog.unresolved) {
    if (site.language == nullptr) site.language = &language;
  }
  return catalog;
}

using FilesByLanguage = std::map<const Language*, std::vector<SourceFile>>;

// Side by side, and the one with the most files first. `afterwards` is for the first thread that
// finds no language left.
Catalog extract_languages(FilesByLanguage& by_language, const Sources& common,
                          llvm::function_ref<void()> afterwards, const Workers& workers) {
  struct Part {
    const Language* language;
    std::span<const SourceFile> own;
    Catalog catalog;
  };
  std::vector<Part> parts;
  for (const Language* language : all_languages()) {
    if (reader_of(language) == language) parts.push_back({language, by_language[language]});
  }
  const auto read = [&](Part& part) {
    Sources sources = common;
    sources.own = part.own;
    part.catalog = extract_language(*part.language, sources, workers);
  };
  std::vector<Part*> queue;
  for (Part& part : parts) {
    if (part.own.empty()) read(part);
    if (!part.own.empty()) queue.push_back(&part);
  }
  // The largest starts at once. The smallest come next, which frees threads to help it soonest.
  std::ranges::sort(queue, std::greater(), [](const Part* part) { return part->own.size(); });
  if (!queue.empty()) std::reverse(queue.begin() + 1, queue.end());
  workers.for_each("", queue.size() + 1, [&](size_t item, unsigned) {
    if (item == queue.size()) return afterwards();
    read(*queue[item]);
  });
  Catalog catalog;
  for (Part& part : parts) catalog.append(std::move(part.catalog));
  return catalog;
}

// A front end may have taken a file that it could not read for one that is not there.
void add_failed_reads(const ReadMonitor& monitor, const Walk& walked, Catalog& catalog) {
  monitor.check();
  ReadMonitor::Failures failures = monitor.denied();
  const ReadMonitor::Failures absent = monitor.absent();
  if (failures.empty() && absent.empty()) return;

  std::set<std::string, std::less<>> accounted_for;
  for (const Observation& seen : catalog.observations) {
    if (seen.type == Observation::Type::kUnreadable) accounted_for.insert(seen.location.file);
  }
  std::map<std::string_view, std::string_view> shown_paths;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored == Ignored::kExcluded || accounted_for.contains(entry.path)) {
      accounted_for.insert(entry.target);
    }
    if (const auto gone = absent.find(entry.target); gone != absent.end() && entry.selected()) {
      failures.insert(*gone);
    }
    if (failures.contains(entry.target)) shown_paths.emplace(entry.target, entry.path);
  }
  for (const auto& [path, error] : failures) {
    if (is_within_any(path, accounted_for)) continue;
    accounted_for.insert(path);
    const auto shown = shown_paths.find(path);
    catalog.observations.push_back(
        {{.file = shown == shown_paths.end() ? path : std::string(shown->second)},
         Observation::Type::kUnreadable,
         error.message()});
  }
}

}  // namespace

Catalog extract(const FileSystem& files, const Walk& walked, const ScanOptions& options,
                const Workers& workers) {
  FilesByLanguage by_language;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.selected() || entry.ignored == Ignored::kOtherType)
      by_language[reader_of(entry.language)].push_back({entry.path, entry.target});
  }
  NotReadFinder not_read(options.shortcuts);
  const ReadMonitor monitor(files, std::bind_front(&NotReadFinder::observe, &not_read));
  const Sources sources{.files = monitor,
                        .others = by_language[nullptr],
                        .catalog = walked.catalog,
                        .is_excluded = exclusion_test(files, walked, options.walk),
                        .is_judged_elsewhere = options.is_judged_elsewhere,
                        .build = options.build,
                        .shortcuts = options.shortcuts};
  const auto search_others = [&] { not_read.search_ahead(files, walked, workers); };
  Catalog catalog = extract_languages(by_language, sources, search_others, workers);
  catalog.append({.observations = not_read.find(files, walked, catalog, workers)});
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored != Ignored::kUnreadable) continue;
    catalog.observations.push_back(
        {{.file = entry.path}, Observation::Type::kUnreadable, entry.detail});
  }
  add_failed_reads(monitor, walked, catalog);
  if (!options.image.empty()) {
    for (auto& site : catalog.sites) site.location.image = options.image;
    for (auto& site : catalog.unresolved) site.location.image = options.image;
    for (auto& observation : catalog.observations) observation.location.image = options.image;
  }
  catalog.normalize();
  return catalog;
}

Scan scan(const FileSystem& files, const std::string& catalog,
          const std::set<std::string, std::less<>>& parts, const ScanOptions& options,
          const Workers& workers) {
  Scan result{.walk = walk(ChosenParts(files, catalog, parts), catalog, options.walk, workers)};
  result.catalog = extract(files, result.walk, options, workers);
  return result;
}

}  // namespace assertcat

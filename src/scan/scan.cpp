#include "scan/scan.h"

#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringSet.h>

#include "dotnet/dotnet.h"
#include "java/java.h"
#include "python/python.h"
#include "scan/not_read.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

cpp::Options cpp_options_for(const FileSystem& files, const Walk& walked, const ScanOptions& scan) {
  cpp::Options options = scan.cpp;
  options.catalog = walked.catalog;
  llvm::StringSet<> excluded_targets;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored == Ignored::kOtherType &&
        file_name_of(entry.path) == "compile_commands.json") {
      options.found_databases.push_back(entry.target);
    } else if (entry.ignored == Ignored::kExcluded && entry.type == FileType::kSymlink) {
      const ErrorOr<Resolved> target = resolve(files, join_path(walked.catalog, entry.path));
      if (target) excluded_targets.insert(target->path);
    }
  }
  options.is_excluded = [globs = std::make_shared<Excludes>(scan.walk.excludes),
                         targets = std::move(excluded_targets)](std::string_view path) {
    return globs->match(path) || targets.contains(path);
  };
  if (options.compile_commands.empty() && options.found_databases.empty()) return options;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored != Ignored::kOtherType) continue;
    options.other_files.push_back({entry.path, entry.target, Language::kCpp});
  }
  return options;
}

Catalog extract_language(Language language, const FileSystem& files,
                         const cpp::Options& cpp_options, std::span<const SourceFile> sources,
                         const ScanOptions& options, const Workers& workers) {
  switch (language) {
    case Language::kPython:
      return python::extract(files, sources, options.shortcuts, workers);
    case Language::kCpp:
      return cpp::extract(files, sources, cpp_options, options.shortcuts, workers);
    case Language::kJava:
      return java::extract(files, sources, options.shortcuts, workers);
    case Language::kDotnet:
      return dotnet::extract(files, sources, options.shortcuts, workers);
    case Language::kJavaScript:
      break;
  }
  return {.notes = {fmt::format(
              "{} not read: the platform catalogs JavaScript itself",
              counted(sources.size(), "JavaScript file was", "JavaScript files were"))}};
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
  std::map<Language, std::vector<SourceFile>> by_language;
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.selected()) continue;
    by_language[*entry.language].push_back({entry.path, entry.target, *entry.language});
  }
  NotReadFinder not_read(options.shortcuts);
  const ReadMonitor monitor(files, std::bind_front(&NotReadFinder::observe, &not_read));
  const cpp::Options cpp_options = cpp_options_for(files, walked, options);
  if (!cpp_options.other_files.empty()) by_language.try_emplace(Language::kCpp);
  Catalog catalog;
  for (const auto& [language, sources] : by_language) {
    catalog.append(extract_language(language, monitor, cpp_options, sources, options, workers));
  }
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

Scan scan(const FileSystem& files, const std::string& catalog, const ScanOptions& options,
          const Workers& workers) {
  Scan result{.walk = walk(files, catalog, options.walk, workers)};
  result.catalog = extract(files, result.walk, options, workers);
  return result;
}

}  // namespace assertcat

#include "scan/scan.h"

#include <map>

#include <fmt/core.h>

#include "dotnet/dotnet.h"
#include "fs/path.h"
#include "java/java.h"
#include "python/python.h"
#include "support/text.h"

namespace assertcat {
namespace {

cpp::Options cpp_options_for(const Walk& walked, cpp::Options options) {
  options.catalog = walked.catalog;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored == Ignored::kOtherType &&
        file_name_of(entry.path) == "compile_commands.json") {
      options.found_databases.push_back(entry.target);
    }
  }
  return options;
}

Catalog extract_language(Language language, const FileSystem& files, const Walk& walked,
                         std::span<const SourceFile> sources, const ScanOptions& options,
                         const Workers& workers) {
  switch (language) {
    case Language::kPython:
      return python::extract(files, sources, options.shortcuts, workers);
    case Language::kCpp:
      return cpp::extract(files, sources, cpp_options_for(walked, options.cpp), options.shortcuts,
                          workers);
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

}  // namespace

Catalog extract(const FileSystem& files, const Walk& walked, const ScanOptions& options,
                const Workers& workers) {
  std::map<Language, std::vector<SourceFile>> by_language;
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.selected()) continue;
    by_language[*entry.language].push_back({entry.path, entry.target, *entry.language});
  }
  Catalog catalog;
  for (const auto& [language, sources] : by_language) {
    catalog.append(extract_language(language, files, walked, sources, options, workers));
  }
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored != Ignored::kUnreadable) continue;
    catalog.observations.push_back(
        {{.file = entry.path}, Observation::Type::kUnreadable, entry.detail});
  }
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

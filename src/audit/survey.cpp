#include "audit/survey.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

#include "audit/survey_commands.h"
#include "audit/survey_manifests.h"
#include "audit/survey_outside.h"
#include "fs/path.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

// Empty also where the folder is there but cannot be opened: the walk then names that cause.
std::string why_missing(const FileSystem& files, const std::string& path) {
  const std::error_code error = resolve(files, path).getError();
  if (!means_absent(error)) return "";
  const ErrorOr<Resolved> link = resolve(files, path, FollowLast::kNo);
  if (!link) return "does not exist";
  const ErrorOr<std::string> target = files.read_link(link->path);
  return fmt::format("is a link to {}, which leads nowhere", target ? *target : "?");
}

bool is_other_program(const FileSystem& files, const WalkEntry& entry) {
  if (entry.selected()) return entry.language == Language::kJavaScript;
  if (entry.ignored != Ignored::kOtherType) return false;
  const std::string_view extension = extension_of(entry.path);
  if (extension == ".ts") {
    const ErrorOr<std::string> text = files.read(entry.target, kMaxTextBytes);
    return text && contains(*text, "antithesis");
  }
  // A Python package's compiled module is no program.
  if (contains(entry.path, ".cpython-") || entry.path.ends_with(".abi3.so")) return false;
  const ErrorOr<std::string> head = files.read_head(entry.target, kElfMagic.size());
  return head && *head == kElfMagic;
}

void survey_catalog(const Subject& subject, Purpose purpose, const Workers& workers,
                    Survey& found) {
  if (purpose == Purpose::kAudit && !subject.is_plain_folder) {
    found.catalog_fault = why_missing(*subject.files, subject.catalog);
    if (!found.catalog_fault.empty()) return;
  }
  Scan scanned = scan(*subject.files, subject.catalog, subject.scan, workers);
  found.walk = std::move(scanned.walk);
  found.catalog = std::move(scanned.catalog);
  found.has_other_programs = purpose == Purpose::kAudit && found.catalog.sites.empty() &&
                             std::ranges::any_of(found.walk.entries, [&](const WalkEntry& entry) {
                               return is_other_program(*subject.files, entry);
                             });
}

// Installers record it in a folder's name: antithesis-0.2.0.dist-info.
std::string newest_python_sdk(const Walk& walked) {
  llvm::VersionTuple newest;
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.path.ends_with("-info")) continue;
    llvm::StringRef name = file_name_of(entry.path);
    if (!name.consume_front("antithesis-")) continue;
    llvm::VersionTuple version;
    const bool failed =
        version.tryParse(name.take_front(name.find_first_not_of("0123456789.")).rtrim('.'));
    if (!failed) newest = std::max(newest, version);
  }
  return newest.empty() ? "" : newest.getAsString();
}

// An SDK that was copied in has no such folder, but its signatures tell an old one.
bool has_only_old_sdk_sources(const FileSystem& files, const Walk& walked) {
  bool is_old = false;
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.selected() || !entry.target.ends_with("/antithesis/assertions.py")) continue;
    const ErrorOr<std::string> text = files.read(entry.target, kMaxTextBytes);
    if (!text) continue;
    for (const std::string_view name : {"always", "sometimes", "reachable", "unreachable"}) {
      const llvm::StringRef parameters =
          llvm::StringRef(*text).split(fmt::format("def {}(", name)).second.split(')').first;
      if (parameters.contains('=')) return false;
      is_old = is_old || parameters.contains("details");
    }
  }
  return is_old;
}

void add_templates(const Subject& subject, Templates& all) {
  for (const std::string& folder : subject.template_folders) {
    Templates found = find_templates(*subject.files, folder);
    std::ranges::move(found.templates, std::back_inserter(all.templates));
    std::ranges::move(found.strays, std::back_inserter(all.strays));
  }
}

void add_broken_templates_link(const FileSystem& files, Templates& all) {
  std::string path(kDefaultTemplates);
  std::string cause = why_missing(files, path);
  if (!cause.starts_with("is a link")) return;
  all.strays.push_back({std::move(path), StrayEntry::Type::kBroken, std::move(cause)});
}

void add_denied_places(const ReadMonitor::Failures& all, const ReadMonitor::Failures& reported,
                       std::vector<Observation>& places) {
  std::set<std::string, std::less<>> known;
  for (const auto& [path, error] : reported) known.insert(path);
  for (const Observation& place : places) known.insert(place.location.file);
  for (const auto& [path, error] : all) {
    if (is_within_any(path, known)) continue;
    known.insert(path);
    places.push_back({{.file = path}, Observation::Type::kUnreadable, error.message()});
  }
}

}  // namespace

Survey survey(const Subject& subject, Purpose purpose, const Workers& workers) {
  Survey found{.image = subject.scan.image,
               .is_whole_system = subject.is_whole_system,
               .config = subject.config,
               .names_templates = subject.names_templates,
               .catalog_path = subject.catalog,
               .is_plain_folder = subject.is_plain_folder};
  if (purpose != Purpose::kRun) survey_catalog(subject, purpose, workers, found);
  if (purpose == Purpose::kList) return found;
  const ReadMonitor::Failures in_the_catalog = subject.files->denied();

  Walk system;
  if (purpose == Purpose::kAudit && subject.is_whole_system) {
    system = list_system(subject, found.walk, workers);
  }
  const Walk& installed = system.entries.empty() ? found.walk : system;
  found.python_sdk_version = newest_python_sdk(installed);
  if (found.python_sdk_version.empty() && has_only_old_sdk_sources(*subject.files, installed)) {
    found.python_sdk_version = kUnknownOldSdk;
  }
  add_templates(subject, found.templates);
  if (purpose == Purpose::kAudit && !subject.is_plain_folder && subject.template_folders.empty()) {
    add_broken_templates_link(*subject.files, found.templates);
  }
  survey_commands(subject, system, found);
  survey_outside(subject, system, workers, found);
  if (!system.entries.empty()) survey_manifests(subject, system, found);
  add_denied_places(subject.files->denied(), in_the_catalog, found.unreadable_outside);
  return found;
}

}  // namespace assertcat::audit

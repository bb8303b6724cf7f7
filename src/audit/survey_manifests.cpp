#include "audit/survey_manifests.h"

#include <fmt/core.h>

#include "audit/entry_point.h"
#include "audit/queries.h"
#include "fs/path.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

ErrorOr<std::string> read_through_links(const FileSystem& files, const std::string& path) {
  const ErrorOr<Resolved> real = resolve(files, path);
  return real ? files.read(real->path, kMaxTextBytes) : real.getError();
}

ManifestFacts read_manifest_at(const FileSystem& files, std::string folder, std::string file) {
  ManifestFacts manifest{std::move(folder), std::move(file)};
  const ErrorOr<std::string> text = read_through_links(files, manifest.file);
  if (!text) {
    manifest.read_error = describe_read_error(text.getError(), kMaxTextBytes);
    return manifest;
  }
  try {
    manifest.declarations = parse_manifest(*text, std::string(file_name_of(manifest.file)));
  } catch (const Error& error) {
    manifest.read_error = error.what();
  }
  return manifest;
}

// Adds the manifest that the SDK loads from `path`, or else says why it loads none.
std::string follow_variable(const FileSystem& files, const std::string& path, Survey& found) {
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real) return "does not exist";
  if (real->status.type != FileType::kDirectory) {
    if (has_old_python_sdk(found)) {
      return fmt::format("is a file, and SDK {} takes only a folder", found.python_sdk_version);
    }
    found.manifests.push_back(read_manifest_at(files, path, path));
    return "";
  }
  const ErrorOr<std::vector<DirectoryEntry>> listing = files.list(real->path);
  if (!listing) return "cannot be opened: " + listing.getError().message();
  std::vector<std::string> subfolders;
  for (const DirectoryEntry& entry : *listing) {
    const ErrorOr<Resolved> child = resolve(files, join_path(real->path, entry.name));
    if (child && child->status.type == FileType::kDirectory) subfolders.push_back(entry.name);
  }
  if (subfolders.size() != 1) {
    return fmt::format("has {}, where the SDK needs one", counted(subfolders.size(), "subfolder"));
  }
  std::string file = join_path(join_path(path, subfolders.front()), kManifestFile);
  if (!resolve(files, file)) return fmt::format("has no {} in its subfolder", kManifestFile);
  found.manifests.push_back(read_manifest_at(files, path, std::move(file)));
  return "";
}

// "" for anything else, which in an image would be slow to read.
std::string script_at(const FileSystem& files, const std::string& path) {
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real || real->status.type != FileType::kRegular) return "";
  const ErrorOr<std::string> head = files.read_head(real->path, 2);
  if (!head || *head != "#!") return "";
  const ErrorOr<std::string> text = files.read(real->path, kMaxTextBytes);
  return text ? *text : "";
}

// The entry point may set the variable, or run `assertcat register`.
bool entry_point_loads_manifest(const FileSystem& files, const ImageConfig& config) {
  std::string text;
  for (const std::string& word : config.entrypoint) text += word + ' ';
  for (const std::string& word : config.command) text += word + ' ';
  if (const std::vector<std::string> program = main_program_of(config); !program.empty()) {
    for (const std::string& folder : {join_path("/", config.working_directory),
                                      std::string("/usr/local/bin"), std::string("/usr/bin")}) {
      text += script_at(files, join_path(folder, program[0]));
    }
  }
  return contains(text, kManifestVariable) || contains(text, "assertcat register");
}

}  // namespace

void survey_manifests(const Subject& subject, const Walk& system, Survey& found) {
  const FileSystem& files = *subject.files;
  if (subject.config && !entry_point_loads_manifest(files, *subject.config)) {
    ManifestVariable& variable = found.variable.emplace();
    const auto value = subject.config->environment.find(std::string(kManifestVariable));
    if (value != subject.config->environment.end() && !value->second.empty()) {
      variable.value = join_path(join_path("/", subject.config->working_directory), value->second);
      variable.fault = follow_variable(files, *variable.value, found);
      if (variable.fault.empty()) return;
    }
  }
  for (const WalkEntry& entry : system.entries) {
    const std::string_view name = file_name_of(entry.path);
    if (!name.starts_with("python-") || name.size() != kManifestFolder.size()) continue;
    if (std::string file = join_path(entry.path, kManifestFile); resolve(files, file)) {
      found.manifests.push_back(
          read_manifest_at(files, std::string(parent_of(entry.path)), std::move(file)));
    }
  }
}

}  // namespace assertcat::audit

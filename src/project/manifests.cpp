#include "project/manifests.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "project/entry_point.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat {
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

// Adds the manifest that `register` reads at `path`, or else says why it finds none.
std::string follow_argument(const FileSystem& files, const std::string& path, Project& found) {
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real) return path + " does not exist";
  std::string file = path;
  if (real->status.type == FileType::kDirectory) {
    const ErrorOr<std::vector<DirectoryEntry>> listing = files.list(real->path);
    if (!listing) return fmt::format("{} cannot be opened: {}", path, listing.getError().message());
    std::vector<std::string> subfolders;
    for (const DirectoryEntry& entry : *listing) {
      const ErrorOr<Resolved> child = resolve(files, join_path(real->path, entry.name));
      if (child && child->status.type == FileType::kDirectory) subfolders.push_back(entry.name);
    }
    if (subfolders.size() > 1) {
      return fmt::format("{} has {} subfolders, not one", path, subfolders.size());
    }
    file = join_path(subfolders.empty() ? path : join_path(path, subfolders[0]), kManifestFile);
    if (!resolve(files, file)) return path + " holds no manifest";
  }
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

// The words of the entry point, of the scripts that it names, and of the test commands.
std::vector<std::string> words_that_run(const FileSystem& files, const Project& found) {
  const ImageConfig& config = *found.scope.config;
  std::string text = llvm::join(config.entrypoint, " ") + ' ' + llvm::join(config.command, " ");
  if (const std::vector<std::string> program = main_program_of(config); !program.empty()) {
    for (const std::string& folder : {join_path("/", config.working_directory),
                                      std::string("/usr/local/bin"), std::string("/usr/bin")}) {
      text += '\n' + script_at(files, join_path(folder, program[0]));
    }
  }
  for (const CommandFacts& facts : found.commands) {
    if (facts.shebang) text += '\n' + facts.text;
  }
  std::vector<std::string> words;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.ltrim().starts_with("#")) continue;
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(line, parts, " \t\r\\\"';,[]");
    words.insert(words.end(), parts.begin(), parts.end());
  }
  return words;
}

Registration find_registration(const FileSystem& files, Project& found) {
  const std::vector<std::string> words = words_that_run(files, found);
  const auto call = std::ranges::adjacent_find(words, [](const auto& first, const auto& second) {
    return file_name_of(first) == "assertcat" && second == "register";
  });
  if (call == words.end()) return {};
  Registration registration{.is_run = true};
  const auto is_known_path = [](const std::string& word) {
    return word.starts_with('/') && !contains(word, "$");
  };
  if (is_known_path(*call) && means_absent(resolve(files, *call).getError())) {
    registration.fault = fmt::format("the program {} is not in the image", *call);
  }
  if (words.end() - call > 2 && is_known_path(call[2])) {
    registration.manifest = call[2];
    if (registration.fault.empty()) registration.fault = follow_argument(files, call[2], found);
  }
  return registration;
}

}  // namespace

void add_manifests(const Walk& system, Project& found) {
  const FileSystem& files = *found.scope.files;
  if (found.scope.config) found.registration = find_registration(files, found);
  if (!found.manifests.empty()) return;
  for (const WalkEntry& entry : system.entries) {
    const std::string_view name = file_name_of(entry.path);
    if (!name.starts_with("python-") || name.size() != kManifestFolder.size()) continue;
    if (std::string file = join_path(entry.path, kManifestFile); resolve(files, file)) {
      found.manifests.push_back(
          read_manifest_at(files, std::string(parent_of(entry.path)), std::move(file)));
    }
  }
}

}  // namespace assertcat

#include "project/manifests.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "manifest/waivers.h"
#include "project/entry_point.h"
#include "project/launcher.h"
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
    const std::string waived = join_path(parent_of(manifest.file), kWaivedFile);
    if (const ErrorOr<std::string> more = read_through_links(files, waived)) {
      std::ranges::move(parse_manifest(*more, std::string(kWaivedFile)),
                        std::back_inserter(manifest.declarations));
    }
  } catch (const Error& error) {
    manifest.read_error = error.what();
  }
  return manifest;
}

// Why the image's user cannot use what is at `path`, or "".
std::string why_closed(const FileSystem& files, const Launcher& launcher, const std::string& path,
                       Access access) {
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real) return "";
  for (const std::string* name : {&path, &real->path}) {
    if (const auto closed = launcher.closed_folder_above(*name)) return path + ' ' + closed->clause;
  }
  const std::string cause = launcher.why_denied(access, real->status);
  return cause.empty() ? "" : path + ' ' + cause;
}

// Adds the manifest that `register` reads at `path`, or else says why it finds none.
std::string follow_argument(const FileSystem& files, const Launcher& launcher,
                            const std::string& path, Project& found) {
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
  found.manifests.push_back(read_manifest_at(files, path, file));
  const std::string cause = why_closed(files, launcher, path, Access::kRead);
  return cause.empty() ? why_closed(files, launcher, file, Access::kRead) : cause;
}

// The words of the entry point, of the scripts that it names, and of the test commands.
std::vector<std::string> words_that_run(const Launcher& launcher, const Project& found) {
  const ImageConfig& config = *found.scope.config;
  std::string text = llvm::join(config.entrypoint, " ") + ' ' + llvm::join(config.command, " ");
  if (const std::vector<std::string> program = main_program_of(config); !program.empty()) {
    for (const std::string& folder : {join_path("/", config.working_directory),
                                      std::string("/usr/local/bin"), std::string("/usr/bin")}) {
      text += '\n' + launcher.script_at(join_path(folder, program[0]));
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

bool is_register(const std::string& first, const std::string& second) {
  return file_name_of(first) == "assertcat" && second == "register";
}

std::string why_no_program(const FileSystem& files, const Launcher& launcher,
                           const std::string& word) {
  const std::string path =
      contains(word, "/") ? launcher.in_working_directory(word) : launcher.find_program(word);
  if (path.empty()) return fmt::format("the program {} is not on the image's PATH", word);
  if (means_absent(resolve(files, path).getError())) {
    return fmt::format("the program {} is not in the image", path);
  }
  return why_closed(files, launcher, path, Access::kExecute);
}

// `words` is all that the container starts: the program, "register", the manifest and the rest.
void check_command(std::span<const std::string> words, Registration& registration) {
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  if (words.size() < 3 || words[2] == "--") {
    registration.fault = "it is given no manifest";
    return;
  }
  const std::span<const std::string> rest = words.subspan(3);
  if (is_option(words[2])) return;
  // A Compose file may supply the command.
  if (rest.empty() || is_option(rest.front())) return;
  if (const auto option = std::ranges::find_if(rest, is_option); option != rest.end()) {
    registration.lacks_dashes = true;
    registration.fault =
        fmt::format("no `--` follows the manifest, so it takes {} for its own", in_quotes(*option));
  }
}

Registration find_registration(const FileSystem& files, const Launcher& launcher, Project& found) {
  std::vector<std::string> words = exact_arguments_of(*found.scope.config);
  const bool is_exact = words.size() > 1 && is_register(words[0], words[1]);
  if (!is_exact) words = words_that_run(launcher, found);
  const auto call = std::ranges::adjacent_find(words, is_register);
  if (call == words.end()) return {};
  // A script may have changed its folder and its PATH.
  const auto is_known = [&](const std::string& word) {
    return is_exact ? !word.starts_with('-') : word.starts_with('/') && !contains(word, "$");
  };
  Registration registration{.is_run = true};
  if (is_known(*call)) registration.fault = why_no_program(files, launcher, *call);
  if (words.end() - call > 2 && is_known(call[2])) {
    registration.manifest = launcher.in_working_directory(call[2]);
    if (registration.fault.empty()) {
      registration.fault = follow_argument(files, launcher, registration.manifest, found);
    }
  }
  if (is_exact && registration.fault.empty()) check_command(words, registration);
  return registration;
}

}  // namespace

void add_manifests(const Walk& system, Project& found) {
  const FileSystem& files = *found.scope.files;
  if (found.scope.config)
    found.registration = find_registration(files, Launcher(found.scope, system), found);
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

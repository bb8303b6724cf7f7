#include <algorithm>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>

#include "fs/disk.h"
#include "fs/path.h"
#include "manifest/manifest.h"
#include "support/atomic_file.h"
#include "support/error.h"

namespace assertcat {
namespace {

namespace host = llvm::sys::fs;

// Links to folders count, as they do for the SDK.
std::vector<std::string> subfolders_of(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (host::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (host::is_directory(entry->path())) names.emplace_back(file_name_of(entry->path()));
  }
  if (error) throw Error(fmt::format("cannot open the folder {}: {}", folder, error.message()));
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::string write_manifest(const std::string& folder, std::span<const Declaration> declarations) {
  if (const auto error = host::create_directories(folder, /*IgnoreExisting=*/true, host::all_all)) {
    throw Error(fmt::format("cannot make the folder {}: {}", folder, error.message()));
  }
  for (const std::string& name : subfolders_of(folder)) {
    if (name == kManifestFolder) continue;
    throw Error(fmt::format(
        "cannot write the manifest into {}: it holds the folder {}, and the SDK loads only one "
        "subfolder. Give -o a new or empty folder",
        folder, name));
  }
  // Staged one level up: a subfolder with no manifest in it crashes SDK 0.2.0.
  const std::string subfolder = join_path(folder, kManifestFolder);
  std::string path = join_path(subfolder, kManifestFile);
  write_file_atomically(path, format_manifest(declarations), folder);
  write_file_atomically(join_path(subfolder, "coverage_modules.json"), "{\"module_list\":[]}\n",
                        folder);
  return path;
}

std::vector<Declaration> read_manifest(const std::string& path) {
  std::string file = path;
  if (host::is_directory(path)) {
    const std::vector<std::string> subfolders = subfolders_of(path);
    if (subfolders.size() > 1) {
      throw Error(fmt::format("{} is no manifest folder: it has {} subfolders, not one", path,
                              subfolders.size()));
    }
    file = join_path(subfolders.empty() ? path : join_path(path, subfolders[0]), kManifestFile);
  }
  return parse_manifest(read_host_file(file), file);
}

}  // namespace assertcat

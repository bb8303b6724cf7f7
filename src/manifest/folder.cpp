#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include "manifest/manifest.h"
#include "manifest/waivers.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "trees/disk/disk.h"
#include "trees/path.h"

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

// An image's layer records the time of each file in it, so the same manifest must have the same
// time. Another manifest must not: builders take equal time and size to mean "unchanged".
timespec time_for(std::string_view manifest) {
  constexpr time_t kStartOf1981 = 347155200;  // zip files cannot hold a time before 1980
  constexpr uint64_t kSeventeenYears = uint64_t{1} << 29;
  return {.tv_sec =
              kStartOf1981 + static_cast<time_t>(llvm::xxh3_64bits(manifest) % kSeventeenYears)};
}

// Fails for another user's folder, which does no harm to the manifest.
void set_time(const std::string& path, timespec time) {
  const std::array<timespec, 2> times = {timespec{.tv_nsec = UTIME_OMIT}, time};
  utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
}

// The folder above those that are new is in the layer too, so it keeps its time.
void make_folder(const std::string& folder, timespec time) {
  std::vector<std::string> missing;
  std::string above = folder.starts_with('/') ? folder : "./" + folder;
  struct stat info{};
  for (; stat(above.c_str(), &info) != 0 && above.size() > 1; above = parent_of(above)) {
    missing.push_back(above);
  }
  if (const auto error = host::create_directories(folder, /*IgnoreExisting=*/true, host::all_all)) {
    throw Error(fmt::format("cannot make the folder {}: {}", folder, error.message()));
  }
  for (const std::string& made : missing) set_time(made, time);
  if (!missing.empty()) set_time(above, info.st_mtim);
}

}  // namespace

std::string write_manifest(const std::string& folder, std::span<const Declaration> declarations) {
  const std::string text = format_manifest(declarations);
  const std::string waived = format_manifest(declarations, Waived::kYes);
  const timespec time = waived.empty() ? time_for(text) : time_for(text + waived);
  make_folder(folder, time);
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
  const std::string modules = join_path(subfolder, "coverage_modules.json");
  write_file_atomically(path, text, folder);
  write_file_atomically(modules, "{\"module_list\":[]}\n", folder);
  const std::string waived_path = join_path(subfolder, kWaivedFile);
  if (!waived.empty()) {
    write_file_atomically(waived_path, waived, folder);
  } else if (const auto error = host::remove(waived_path)) {
    throw Error(fmt::format("cannot remove {}: {}", waived_path, error.message()));
  }
  for (const std::string& written : {path, modules, waived_path, subfolder, folder})
    set_time(written, time);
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
  std::vector<Declaration> declarations = parse_manifest(read_host_file(file), file);
  const std::string waived = join_path(parent_of(file), kWaivedFile);
  if (file_name_of(file) == kManifestFile && host::exists(waived)) {
    std::ranges::move(parse_manifest(read_host_file(waived), waived),
                      std::back_inserter(declarations));
  }
  return declarations;
}

}  // namespace assertcat

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "languages/python/bounds.h"
#include "languages/python/program/sdk_names.h"
#include "languages/python_runtime.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

// Installers record it in a folder's name: antithesis-0.2.0.dist-info.
std::optional<Sdk> recorded_in(std::string_view path) {
  if (!path.ends_with("-info")) return std::nullopt;
  llvm::StringRef name = file_name_of(path);
  llvm::VersionTuple version;
  if (!name.consume_front("antithesis-") ||
      version.tryParse(name.take_front(name.find_first_not_of("0123456789.")).rtrim('.'))) {
    return std::nullopt;
  }
  return Sdk{version.getAsString(), std::string(parent_of(path)), version};
}

// An SDK that was copied in has no such folder, but its signatures tell its age.
std::optional<Sdk> told_by_signatures(llvm::StringRef text, const std::string& folder) {
  constexpr unsigned kAny = 999;
  bool is_old = false;
  for (const std::string_view name : {"always", "sometimes", "reachable", "unreachable"}) {
    const llvm::StringRef parameters =
        text.split(fmt::format("def {}(", name)).second.split(')').first;
    if (parameters.contains('=')) return Sdk{"0.4 or newer", folder, llvm::VersionTuple(kAny)};
    is_old = is_old || parameters.contains("details");
  }
  if (!is_old) return std::nullopt;
  return Sdk{"0.3 or older", folder, llvm::VersionTuple(0, 3, kAny)};
}

}  // namespace

SdkPlaces find_sdk_places(const FileSystem& files, std::span<const std::string_view> paths) {
  SdkPlaces places;
  std::set<std::string> recorded;
  std::set<std::string> folders;
  for (const std::string_view path : paths) {
    if (std::optional<Sdk> sdk = recorded_in(path)) {
      recorded.insert(sdk->folder);
      places.sdks.push_back(std::move(*sdk));
    }
    for (size_t at = 0; (at = find_bytes(path, "/antithesis", at)) != path.npos; ++at) {
      const llvm::StringRef rest = path.substr(at + 1 + kSdkPackage.size());
      if (rest.empty() || rest.starts_with("/") || rest == ".py") {
        folders.emplace(path.substr(0, std::max<size_t>(at, 1)));
      }
    }
  }
  folders.insert(recorded.begin(), recorded.end());
  places.folders = {folders.begin(), folders.end()};
  for (const std::string& folder : places.folders) {
    if (recorded.contains(folder)) continue;
    const ErrorOr<Resolved> file = resolve(files, join_path(folder, "antithesis/assertions.py"));
    const ErrorOr<std::string> text =
        file ? files.read(file->path, kMaxFileBytes) : file.getError();
    if (!text) continue;
    if (auto sdk = told_by_signatures(*text, folder)) places.sdks.push_back(std::move(*sdk));
  }
  std::ranges::sort(places.sdks, {},
                    [](const Sdk& sdk) { return std::tie(sdk.folder, sdk.version); });
  return places;
}

}  // namespace assertcat::python

#include "project/python_sdk.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

#include "trees/path.h"

namespace assertcat {
namespace {

// Installers record it in a folder's name: antithesis-0.2.0.dist-info.
std::optional<PythonSdk> recorded_in(std::string_view path) {
  if (!path.ends_with("-info")) return std::nullopt;
  llvm::StringRef name = file_name_of(path);
  llvm::VersionTuple version;
  if (!name.consume_front("antithesis-") ||
      version.tryParse(name.take_front(name.find_first_not_of("0123456789.")).rtrim('.'))) {
    return std::nullopt;
  }
  return PythonSdk{version.getAsString(), std::string(parent_of(path)),
                   version < llvm::VersionTuple(0, 4)};
}

// An SDK that was copied in has no such folder, but its signatures tell its age.
std::optional<PythonSdk> told_by_signatures(llvm::StringRef text, const std::string& folder) {
  bool is_old = false;
  for (const std::string_view name : {"always", "sometimes", "reachable", "unreachable"}) {
    const llvm::StringRef parameters =
        text.split(fmt::format("def {}(", name)).second.split(')').first;
    if (parameters.contains('=')) return PythonSdk{"0.4 or newer", folder, false};
    is_old = is_old || parameters.contains("details");
  }
  return is_old ? std::optional(PythonSdk{"0.3 or older", folder, true}) : std::nullopt;
}

}  // namespace

std::vector<PythonSdk> find_python_sdks(const FileSystem& files, const Walk& walked) {
  std::vector<PythonSdk> sdks;
  std::set<std::string> folders;
  for (const WalkEntry& entry : walked.entries) {
    if (std::optional<PythonSdk> sdk = recorded_in(entry.target)) {
      folders.insert(sdk->folder);
      sdks.push_back(std::move(*sdk));
    }
  }
  for (const WalkEntry& entry : walked.entries) {
    if (!entry.selected() || !entry.target.ends_with("/antithesis/assertions.py")) continue;
    const std::string folder(parent_of(parent_of(entry.target)));
    if (!folders.insert(folder).second) continue;
    const ErrorOr<std::string> text = files.read(entry.target, kMaxTextBytes);
    if (!text) continue;
    if (auto sdk = told_by_signatures(*text, folder)) sdks.push_back(std::move(*sdk));
  }
  std::ranges::sort(sdks, {},
                    [](const PythonSdk& sdk) { return std::tie(sdk.folder, sdk.version); });
  return sdks;
}

}  // namespace assertcat

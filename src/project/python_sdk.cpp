#include "project/python_sdk.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

#include "trees/path.h"

namespace assertcat {
namespace {

// Installers record it in a folder's name: antithesis-0.2.0.dist-info.
llvm::VersionTuple newest_version(const Walk& walked) {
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
  return newest;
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

}  // namespace

PythonSdk find_python_sdk(const FileSystem& files, const Walk& walked) {
  if (const llvm::VersionTuple version = newest_version(walked); !version.empty()) {
    return {version.getAsString(), version < llvm::VersionTuple(0, 4)};
  }
  return has_only_old_sdk_sources(files, walked) ? PythonSdk{"0.3 or older", true} : PythonSdk{};
}

}  // namespace assertcat

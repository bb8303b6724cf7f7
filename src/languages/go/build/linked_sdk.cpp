#include "languages/go/build/linked_sdk.h"

#include <set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/go/program/program.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::go {
namespace {

constexpr uint64_t kMaxSourceBytes = uint64_t{16} << 20;

void note_calls(llvm::StringRef code, const ImportSpec& import, LinkedSdk& sdk) {
  if (import.name == "_") return;
  const std::string prefix =
      import.name == "." ? "" : (import.name.empty() ? "assert" : import.name) + '.';
  for (llvm::StringRef line : llvm::split(code, '\n')) {
    if (line.ltrim().starts_with("//")) continue;
    for (const char* name : {"Always", "Sometimes", "Reachable", "Unreachable"}) {
      sdk.asserts = sdk.asserts || line.contains(prefix + name);
    }
    sdk.declares = sdk.declares || line.contains("AssertRaw(");
  }
}

}  // namespace

std::vector<std::string> files_of_package(const FileSystem& files, const std::string& folder,
                                          const Tags& tags) {
  std::vector<std::string> paths;
  const auto entries = files.list(folder);
  if (!entries) return paths;
  for (const DirectoryEntry& entry : *entries) {
    const std::string& name = entry.name;
    if (name.ends_with(".go") && !name.ends_with("_test.go") && !name.starts_with('_') &&
        !name.starts_with('.') && name_allows_build(name, tags)) {
      paths.push_back(join_path(folder, name));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

LinkedSdk find_linked_sdk(const dockerfile::FileTree& files, Modules& modules,
                          std::vector<std::string> sources, const Tags& tags) {
  LinkedSdk sdk;
  const Module* module = modules.owner_of(std::string(parent_of(sources.front())));
  const size_t own_count = sources.size();
  std::set<std::string> imported;
  // The catalog lies in the main package, so all of that is read.
  for (size_t next = 0; next < sources.size() && (next < own_count || !sdk.asserts); ++next) {
    const dockerfile::Lookup file = files.look_up(sources[next]);
    if (!file.entry || !file.entry->has_known_content() || file.entry->changes.edit != nullptr ||
        file.entry->changes.removal != nullptr) {
      if (next < own_count) return {};
      continue;
    }
    ErrorOr<std::string> bytes = files.read(file.path, kMaxSourceBytes);
    if (!bytes) continue;
    const std::string text = normalize_source(std::move(*bytes)).text;
    const Header header = read_header(text);
    if (!header.is_valid || constraint_holds(header.constraint, tags) != true) continue;
    if (next < own_count) sdk.is_main = header.package == "main";
    if (!sdk.is_main) return {};
    for (const ImportSpec& import : header.imports) {
      if (import.path == kAssertPackage) note_calls(text.substr(header.end), import, sdk);
      if (is_within(import.path, kSdkModule)) {
        sdk.is_linked = true;
      } else if (module != nullptr && imported.insert(import.path).second) {
        const std::string folder = modules.folder_of(import.path, *module->build_list);
        if (!folder.empty()) llvm::append_range(sources, files_of_package(files, folder, tags));
      }
    }
  }
  return sdk;
}

}  // namespace assertcat::go

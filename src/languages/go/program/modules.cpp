#include "languages/go/program/modules.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>

#include "languages/go/text/literals.h"
#include "source/source_text.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::go {
namespace {

using llvm::StringRef;

constexpr uint64_t kMaxBytes = uint64_t{16} << 20;  // as Go's own limit

std::vector<std::string> words_of(StringRef line) {
  std::vector<std::string> words;
  while (line = line.ltrim(), !line.empty() && !line.starts_with("//")) {
    const size_t end = line.starts_with("\"") || line.starts_with("`")
                           ? kLexicalRules.literal_end(line, 0)
                           : std::min(line.find_first_of(" \t()", 1), line.find("//"));
    const StringRef word = line.take_front(end);
    words.push_back(unquote(word).value_or(word.str()));
    line = line.drop_front(word.size());
  }
  return words;
}

std::string module_path_in(const std::vector<std::vector<std::string>>& directives) {
  for (const auto& words : directives) {
    if (words.size() == 2 && words[0] == "module") return words[1];
  }
  return "";
}

using Versions = std::map<std::string, std::string>;  // by module path

// A release comes after its pre-releases.
auto rank_of(StringRef version) {
  const auto [numbers, pre_release] =
      version.drop_front(version.starts_with("v") ? 1 : 0).split('+').first.split('-');
  llvm::VersionTuple tuple;
  const bool is_valid = !tuple.tryParse(numbers);
  return std::tuple(is_valid, tuple, pre_release.empty(), pre_release);
}

// Go selects the highest version that is required.
void add_requirements(const std::vector<std::vector<std::string>>& directives, Versions& versions) {
  for (const auto& words : directives) {
    if (words.size() != 3 || words[0] != "require") continue;
    std::string& version = versions[words[1]];
    if (version.empty() || rank_of(version) < rank_of(words[2])) version = words[2];
  }
}

// The `replace` line that holds for each module. One for its version comes before one for all.
std::map<std::string, const std::vector<std::string>*> replacements_in(
    const std::vector<std::vector<std::string>>& directives, const Versions& versions) {
  std::map<std::string, const std::vector<std::string>*> lines;
  for (const auto& words : directives) {
    if (words[0] != "replace" || words.size() < 4) continue;
    const auto selected = versions.find(words[1]);
    if (words[2] == "=>" || selected == versions.end()) {
      lines.try_emplace(words[1], &words);
    } else if (selected->second == words[2]) {
      lines[words[1]] = &words;
    }
  }
  return lines;
}

// Of a `replace` line or a module's line in modules.txt, which end alike.
std::string download_in(const std::vector<std::string>& words) {
  // Only a folder follows the arrow without a version.
  const std::string& path = words[words.size() - 2];
  return path == "=>" ? "" : path + ' ' + words.back();
}

// Call it after the replacements, which come first.
void add_downloads(const Versions& versions, BuildList& list) {
  for (const auto& [path, version] : versions) {
    list.downloads.try_emplace(path, download_in({path, version}));
  }
}

bool may_use_vendor(const std::vector<std::vector<std::string>>& directives) {
  return llvm::any_of(directives, [](const std::vector<std::string>& words) {
    llvm::VersionTuple version;
    return words.size() == 2 && words[0] == "go" &&
           !version.tryParse(StringRef(words[1]).take_until(llvm::isAlpha)) &&
           version >= llvm::VersionTuple(1, 14);
  });
}

// The texts that `go mod vendor` copies of a package, by file name.
std::map<std::string, std::string> sources_in(const FileSystem& files, const std::string& folder) {
  std::map<std::string, std::string> sources;
  const ErrorOr<std::vector<DirectoryEntry>> entries = files.list(folder);
  if (!entries) return sources;
  for (const auto& [name, type] : *entries) {
    if (!name.ends_with(".go") || name.ends_with("_test.go")) continue;
    ErrorOr<std::string> text = files.read(join_path(folder, name), kMaxBytes);
    if (text && !contains(*text, "//go:build ignore")) sources[name] = std::move(*text);
  }
  return sources;
}

}  // namespace

std::vector<Modules::Directive> Modules::read(const std::string& folder,
                                              std::string_view name) const {
  const ErrorOr<Resolved> file = resolve(files_, join_path(folder, name));
  if (!file || file->status.type != FileType::kRegular) return {};
  ErrorOr<std::string> bytes = files_.read(file->path, kMaxBytes);
  if (!bytes) return {};
  const SourceText source = normalize_source(std::move(*bytes));
  std::vector<Directive> directives;
  std::string verb_of_block;
  for (const StringRef line : llvm::split(source.text, '\n')) {
    Directive words = words_of(line);
    if (words.empty()) continue;
    if (words.back() == "(" || words.back() == ")") {
      verb_of_block = words.back() == "(" ? words.front() : "";
      continue;
    }
    if (!verb_of_block.empty()) words.insert(words.begin(), verb_of_block);
    directives.push_back(std::move(words));
  }
  return directives;
}

const std::string& Modules::real_folder(const std::string& path) {
  const auto [entry, is_new] = real_folders_.try_emplace(path);
  if (!is_new) return entry->second;
  const ErrorOr<Resolved> real = resolve(files_, path);
  if (real && real->status.type == FileType::kDirectory) entry->second = real->path;
  return entry->second;
}

void Modules::add_replacements(const std::vector<Directive>& directives, const std::string& folder,
                               const Versions& versions, BuildList& list) {
  for (const auto& [path, words] : replacements_in(directives, versions)) {
    const auto [download, is_new] = list.downloads.try_emplace(path, download_in(*words));
    if (!is_new || !download->second.empty()) continue;
    const std::string& target = real_folder(join_path(folder, words->back()));
    if (!target.empty()) list.local_modules.try_emplace(path, target);
  }
}

const Modules::VendorList& Modules::vendor_list_in(const std::string& folder) {
  const auto [entry, is_new] = vendor_lists_.try_emplace(folder);
  VendorList& list = entry->second;
  if (!is_new || folder.empty()) return list;
  for (const Directive& words : read(folder, "modules.txt")) {
    if (words[0] == "#" && words.size() >= 3) list.downloads[words[1]].insert(download_in(words));
    list.is_for_workspace |= words == Directive{"##", "workspace"};
  }
  return list;
}

void Modules::add_vendor_folders(const std::string& own, BuildList& list) {
  if (!own.empty()) list.vendor_folders.push_back(own);
  if (list.is_in_vendor_mode) return;
  for (const std::string& module : llvm::make_second_range(list.local_modules)) {
    const std::string& folder = real_folder(join_path(module, "vendor"));
    if (!folder.empty() && folder != own) list.vendor_folders.push_back(folder);
  }
}

// Null if there is no go.work.
const BuildList* Modules::workspace_in(const std::string& folder) {
  const auto [entry, is_new] = workspaces_.try_emplace(folder);
  if (!is_new) return entry->second;
  const std::vector<Directive> directives = read(folder, "go.work");
  if (directives.empty()) return nullptr;
  BuildList& list = build_lists_.emplace_back();
  std::map<std::string, std::vector<Directive>> members;
  Versions versions;
  for (const Directive& words : directives) {
    if (words[0] != "use" || words.size() != 2) continue;
    const std::string& used = real_folder(join_path(folder, words[1]));
    if (used.empty()) continue;
    const std::vector<Directive>& member = members[used] = read(used, "go.mod");
    list.local_modules[module_path_in(member)] = used;
    add_requirements(member, versions);
  }
  add_replacements(directives, folder, versions, list);
  for (const auto& [used, member] : members) add_replacements(member, used, versions, list);
  add_downloads(versions, list);
  const std::string& vendor_folder = real_folder(join_path(folder, "vendor"));
  list.is_in_vendor_mode = vendor_list_in(vendor_folder).is_for_workspace;
  add_vendor_folders(vendor_folder, list);
  return entry->second = &list;
}

// Null if the nearest go.work does not use it.
const BuildList* Modules::workspace_of(const Module& module) {
  std::string folder = module.folder;
  while (workspace_in(folder) == nullptr && folder != "/") folder = parent_of(folder);
  const BuildList* workspace = workspace_in(folder);
  if (workspace == nullptr) return nullptr;
  const auto used = workspace->local_modules.find(module.path);
  return used != workspace->local_modules.end() && used->second == module.folder ? workspace
                                                                                 : nullptr;
}

const BuildList* Modules::build_list_of(const Module& module,
                                        const std::vector<Directive>& directives,
                                        const Versions& versions) {
  if (const BuildList* workspace = workspace_of(module)) {
    if (workspace->is_in_vendor_mode || module.vendor_folder.empty()) return workspace;
    BuildList& list = build_lists_.emplace_back(*workspace);
    list.vendor_folders.insert(list.vendor_folders.begin(), module.vendor_folder);
    return &list;
  }
  BuildList& list = build_lists_.emplace_back();
  list.local_modules[module.path] = module.folder;
  add_replacements(directives, module.folder, versions, list);
  add_downloads(versions, list);
  const VendorList& vendored = vendor_list_in(module.vendor_folder);
  list.is_in_vendor_mode =
      !vendored.downloads.empty() && !vendored.is_for_workspace && may_use_vendor(directives);
  add_vendor_folders(module.vendor_folder, list);
  return &list;
}

const Module* Modules::owner_of(const std::string& folder) {
  if (const auto known = owners_.find(folder); known != owners_.end()) return known->second;
  const Module* above = folder == "/" ? nullptr : owner_of(std::string(parent_of(folder)));
  const bool is_vendored =
      above != nullptr && !above->vendor_folder.empty() && is_within(folder, above->vendor_folder);
  const std::vector<Directive> directives =
      is_vendored ? std::vector<Directive>() : read(folder, "go.mod");
  if (directives.empty()) {
    // A workspace's vendor folder may lie in no module.
    if (above == nullptr && file_name_of(folder) == "vendor") {
      const std::string top(parent_of(folder));
      if (const BuildList* list = workspace_in(top)) {
        above = &(modules_[folder] = {.folder = top, .vendor_folder = folder, .build_list = list});
      }
    }
    return owners_[folder] = above;
  }
  Module& module = modules_[folder];
  module = {.folder = folder,
            .path = module_path_in(directives),
            .vendor_folder = real_folder(join_path(folder, "vendor"))};
  Versions versions;
  add_requirements(directives, versions);
  module.build_list = build_list_of(module, directives, versions);
  const std::string sdk(kSdkModule);
  const auto* replaced_sdk = replacements_in(directives, versions)[sdk];
  module.sdk_version = versions[sdk];
  module.sdk_is_off_by_default =
      (replaced_sdk != nullptr ? replaced_sdk->back() : module.sdk_version)
          .ends_with("-default-no-op");
  return owners_[folder] = &module;
}

void Modules::note_program_in(const Module& module) {
  if (!programs_.insert(module.build_list).second) return;
  for (const auto& [path, folder] : module.build_list->local_modules) {
    programs_by_module_folder_.emplace(folder, module.build_list);
  }
}

std::vector<const BuildList*> Modules::build_lists_of(const Module& module) const {
  std::vector<const BuildList*> lists = {module.build_list};
  for (const auto& [folder, list] :
       llvm::make_range(programs_by_module_folder_.equal_range(module.folder))) {
    if (list != module.build_list) lists.push_back(list);
  }
  return lists;
}

bool Modules::is_stale(std::string_view import_path, const std::string& vendor_folder,
                       const BuildList& list) {
  const auto& vendored = vendor_list_in(vendor_folder).downloads;
  if (vendored.empty()) return false;  // other tools write no modules.txt
  for (std::string_view path = import_path; path.size() > 1; path = parent_of(path)) {
    const auto copies = vendored.find(path);
    const auto wanted = list.downloads.find(path);
    if (wanted != list.downloads.end())
      return copies == vendored.end() || !copies->second.contains(wanted->second);
    // An older go.mod leaves out what it needs only indirectly.
    if (copies != vendored.end()) return false;
  }
  return false;
}

bool Modules::have_same_code(const std::string& one, const std::string& other) {
  const auto [entry, is_new] = same_code_.try_emplace({one, other});
  if (is_new) entry->second = one == other || sources_in(files_, one) == sources_in(files_, other);
  return entry->second;
}

std::string Modules::vendored_copy(std::string_view import_path, const BuildList& list) {
  for (const std::string& vendor_folder : list.vendor_folders) {
    if (is_stale(import_path, vendor_folder, list)) continue;
    const std::string& copy = real_folder(join_path(vendor_folder, import_path));
    if (!copy.empty()) return copy;
  }
  return "";
}

std::string Modules::folder_of(std::string_view import_path, const BuildList& list) {
  if (import_path.starts_with('/') || contains(import_path, "..")) return "";
  std::string copy = vendored_copy(import_path, list);
  for (std::string_view path = import_path; !path.empty(); path = parent_of(path)) {
    const auto local = list.local_modules.find(path);
    if (local == list.local_modules.end()) continue;
    const std::string& folder =
        real_folder(local->second + std::string(import_path.substr(path.size())));
    if (folder.empty()) continue;
    if (!list.is_in_vendor_mode || copy.empty()) return folder;
    // Go builds the copy. While the two are the same, the user wants to hear of the original.
    return is_within(folder, catalog_) && have_same_code(folder, copy) ? folder : copy;
  }
  return copy;
}

}  // namespace assertcat::go

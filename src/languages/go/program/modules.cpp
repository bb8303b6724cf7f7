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

std::string Modules::real_folder(const std::string& path) const {
  const ErrorOr<Resolved> real = resolve(files_, path);
  return real && real->status.type == FileType::kDirectory ? real->path : "";
}

void Modules::add_replacements(const std::vector<Directive>& directives, const std::string& folder,
                               const Versions& versions, Module& module) const {
  for (const auto& [path, words] : replacements_in(directives, versions)) {
    // Only a folder follows the arrow without a version.
    const bool is_folder = (*words)[words->size() - 2] == "=>";
    const std::string target = is_folder ? real_folder(join_path(folder, words->back())) : "";
    if (!is_folder || !target.empty()) module.local_modules.try_emplace(path, target);
  }
}

// Its `folder` is empty if there is no go.work.
const Module& Modules::workspace_in(const std::string& folder) {
  const auto [entry, is_new] = workspaces_.try_emplace(folder);
  Module& workspace = entry->second;
  if (!is_new) return workspace;
  const std::vector<Directive> directives = read(folder, "go.work");
  if (!directives.empty()) workspace.folder = folder;
  std::map<std::string, std::vector<Directive>> members;
  Versions versions;
  for (const Directive& words : directives) {
    if (words[0] != "use" || words.size() != 2) continue;
    const std::string used = real_folder(join_path(folder, words[1]));
    if (used.empty()) continue;
    const std::vector<Directive>& member = members[used] = read(used, "go.mod");
    workspace.local_modules[module_path_in(member)] = used;
    add_requirements(member, versions);
  }
  add_replacements(directives, folder, versions, workspace);
  for (const auto& [used, member] : members) add_replacements(member, used, versions, workspace);
  return workspace;
}

void Modules::add_workspace(Module& module) {
  std::string folder = module.folder;
  while (workspace_in(folder).folder.empty() && folder != "/") folder = parent_of(folder);
  const Module& workspace = workspace_in(folder);
  const auto used = workspace.local_modules.find(module.path);
  if (used == workspace.local_modules.end() || used->second != module.folder) return;
  module.local_modules = workspace.local_modules;
  const std::string vendor_folder = real_folder(join_path(folder, "vendor"));
  if (!vendor_folder.empty()) module.vendor_folder = vendor_folder;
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
      Module workspace = workspace_in(std::string(parent_of(folder)));
      workspace.vendor_folder = folder;
      if (!workspace.folder.empty()) above = &(modules_[folder] = std::move(workspace));
    }
    return owners_[folder] = above;
  }
  Module& module = modules_[folder];
  module = {.folder = folder,
            .path = module_path_in(directives),
            .vendor_folder = real_folder(join_path(folder, "vendor"))};
  add_workspace(module);
  module.local_modules[module.path] = folder;
  Versions versions;
  add_requirements(directives, versions);
  add_replacements(directives, folder, versions, module);
  const std::string sdk(kSdkModule);
  const auto* replaced_sdk = replacements_in(directives, versions)[sdk];
  module.sdk_version = versions[sdk];
  module.sdk_is_off_by_default =
      (replaced_sdk != nullptr ? replaced_sdk->back() : module.sdk_version)
          .ends_with("-default-no-op");
  return owners_[folder] = &module;
}

void Modules::share_replacements() {
  for (const auto& [folder, module] : modules_) {
    for (const auto& [path, local_folder] : module.local_modules) {
      const auto used = modules_.find(local_folder);
      if (used == modules_.end() || local_folder == folder) continue;
      const bool overrides = programs_.contains(&module) && !programs_.contains(&used->second);
      if (overrides) used->second.program = &module;
      for (const auto& [other, target] : module.local_modules) {
        const auto entry = used->second.local_modules.try_emplace(other, target).first;
        if (overrides) entry->second = target;
      }
      if (used->second.vendor_folder.empty()) used->second.vendor_folder = module.vendor_folder;
    }
  }
}

std::string Modules::folder_of(std::string_view import_path, const Module& importer) const {
  if (import_path.starts_with('/') || contains(import_path, "..")) return "";
  if (importer.program != nullptr) {
    std::string folder = folder_of(import_path, *importer.program);
    if (!folder.empty()) return folder;
  }
  for (std::string_view path = import_path; !path.empty(); path = parent_of(path)) {
    const auto local = importer.local_modules.find(path);
    if (local == importer.local_modules.end() || local->second.empty()) continue;
    std::string folder = real_folder(local->second + std::string(import_path.substr(path.size())));
    if (!folder.empty()) return folder;
  }
  if (importer.vendor_folder.empty()) return "";
  return real_folder(join_path(importer.vendor_folder, import_path));
}

}  // namespace assertcat::go

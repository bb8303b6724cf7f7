#include "languages/go/program/modules.h"

#include <llvm/ADT/StringExtras.h>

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
                               Module& module) const {
  for (const Directive& words : directives) {
    // Only a folder follows the arrow without a version.
    if (words[0] != "replace" || words.size() < 4 || words[words.size() - 2] != "=>") continue;
    const std::string target = real_folder(join_path(folder, words.back()));
    if (!target.empty()) module.local_modules.try_emplace(words[1], target);
  }
}

// Its `folder` is empty if there is no go.work.
const Module& Modules::workspace_in(const std::string& folder) {
  const auto [entry, is_new] = workspaces_.try_emplace(folder);
  Module& workspace = entry->second;
  if (!is_new) return workspace;
  const std::vector<Directive> directives = read(folder, "go.work");
  if (!directives.empty()) workspace.folder = folder;
  for (const Directive& words : directives) {
    if (words[0] != "use" || words.size() != 2) continue;
    const std::string used = real_folder(join_path(folder, words[1]));
    if (!used.empty()) workspace.local_modules[module_path_in(read(used, "go.mod"))] = used;
  }
  add_replacements(directives, folder, workspace);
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
  add_replacements(directives, folder, module);
  for (const Directive& words : directives) {
    if (words.size() < 3 || words[1] != kSdkModule) continue;
    if (words[0] == "replace" || words[0] == "require") {
      module.sdk_is_off_by_default = words.back().ends_with("-default-no-op");
    }
    if (words[0] == "require") module.sdk_version = words[2];
    if (words[0] == "replace") break;
  }
  return owners_[folder] = &module;
}

void Modules::share_replacements() {
  for (const auto& [folder, module] : modules_) {
    for (const auto& [path, local_folder] : module.local_modules) {
      const auto used = modules_.find(local_folder);
      if (used == modules_.end() || local_folder == folder) continue;
      used->second.local_modules.insert(module.local_modules.begin(), module.local_modules.end());
      if (used->second.vendor_folder.empty()) used->second.vendor_folder = module.vendor_folder;
    }
  }
}

std::string Modules::folder_of(std::string_view import_path, const Module& importer) const {
  if (import_path.starts_with('/') || contains(import_path, "..")) return "";
  for (std::string_view path = import_path; !path.empty(); path = parent_of(path)) {
    const auto local = importer.local_modules.find(path);
    if (local == importer.local_modules.end()) continue;
    std::string folder = real_folder(local->second + std::string(import_path.substr(path.size())));
    if (!folder.empty()) return folder;
  }
  if (importer.vendor_folder.empty()) return "";
  return real_folder(join_path(importer.vendor_folder, import_path));
}

}  // namespace assertcat::go

#include "languages/python/program/installed.h"

#include <unordered_map>

#include <llvm/ADT/StringSet.h>

#include "languages/python/program/module_finder.h"
#include "languages/python/program/sdk_names.h"
#include "languages/python/program/standard_modules.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

bool is_site_folder(llvm::StringRef name) {
  return name == "site-packages" || name == "dist-packages" || name == "node_modules";
}

bool holds_packages(llvm::StringRef grandparent, llvm::StringRef folder) {
  return is_site_folder(folder) ||
         (grandparent.starts_with("lib") && folder.starts_with("python") && folder.contains('.')) ||
         (grandparent == "usr" && (folder == "lib" || folder == "share"));
}

// Examples in documentation look like imports to a byte search.
bool really_imports(const FileSystem& file_system, const SourceFile& file, std::string_view name) {
  ErrorOr<std::string> bytes = file_system.read(file.real_path, kMaxFileBytes);
  if (!bytes) return true;
  Module module(file, decode_source(std::move(*bytes)), Shortcuts::kOn);
  const auto is_of_it = [&](const Node* import) {
    return llvm::StringRef((*import)[0].text).split('.').first == llvm::StringRef(name);
  };
  const std::string& text = module.source().text;
  const bool names_it = contains(text, name == kSdkPackage ? kAssertionsModule : name);
  return std::ranges::any_of(module.imports_with(name), is_of_it) ||
         (name == kSdkPackage && (module.damage() || names_it)) ||
         std::ranges::any_of(module.mentions("import_module").nodes, [&](const Node* loader) {
           return loader->is_callee() && loader->parent->last().literal() == name;
         });
}

}  // namespace

std::string_view installed_package_of(std::string_view real_path) {
  std::string_view package;
  llvm::StringRef grandparent;
  llvm::StringRef parent;
  for (const llvm::StringRef name : llvm::split(real_path, '/')) {
    if (holds_packages(grandparent, parent)) package = name.split('.').first;
    if (is_site_folder(name)) package = {};
    grandparent = std::exchange(parent, name);
  }
  return package;
}

std::vector<const SourceFile*> reaching_the_sdk(const FileSystem& file_system,
                                                std::span<const SourceFile* const> installed,
                                                const std::deque<File>& users_files,
                                                const Workers& workers, Catalog& catalog) {
  if (installed.empty()) return {};
  std::vector<ErrorOr<std::vector<uint32_t>>> imports(installed.size(), std::vector<uint32_t>());
  std::vector<std::string_view> packages(installed.size());
  workers.for_each("Searching installed Python", installed.size(), [&](size_t item, unsigned) {
    const ErrorOr<std::string> bytes = file_system.read(installed[item]->real_path, kMaxFileBytes);
    if (!bytes) imports[item] = bytes.getError();
    if (bytes) imports[item] = imported_packages(*bytes);
    packages[item] = installed_package_of(installed[item]->real_path);
  });

  struct Importers {
    std::vector<size_t> installed;
    std::vector<const File*> users;
  };
  std::unordered_map<uint32_t, Importers> importers;
  llvm::StringSet<> installed_names;
  for (size_t item = 0; item < installed.size(); ++item) {
    installed_names.insert(packages[item]);
    if (!imports[item]) {
      catalog.observations.push_back(failed_read(installed[item]->path, imports[item].getError()));
      continue;
    }
    for (const uint32_t word : *imports[item]) importers[word].installed.push_back(item);
  }
  for (const File& file : users_files) {
    for (const uint32_t word : file.prefiltered.import_words)
      importers[word].users.push_back(&file);
  }

  llvm::StringSet<> reaching = {kSdkPackage};
  std::vector<std::string_view> pending = {kSdkPackage};
  const auto add = [&](std::string_view name) {
    if (reaching.insert(name).second) pending.push_back(name);
  };
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    const Importers& found = importers[hash_word(name)];
    for (const size_t item : found.installed) {
      if (!reaching.contains(packages[item]) && really_imports(file_system, *installed[item], name))
        add(packages[item]);
    }
    for (const File* file : found.users) {
      for (const std::string_view stem : ModuleFinder::stems_of(*file)) {
        for (const std::string_view own : {file_name_of(stem), file_name_of(parent_of(stem))}) {
          if (!installed_names.contains(own) && !is_standard(own)) add(own);
        }
      }
    }
  }
  std::vector<const SourceFile*> files;
  for (size_t item = 0; item < installed.size(); ++item) {
    if (imports[item] && reaching.contains(packages[item])) files.push_back(installed[item]);
  }
  return files;
}

}  // namespace assertcat::python

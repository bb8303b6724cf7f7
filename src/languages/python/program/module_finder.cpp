#include "languages/python/program/module_finder.h"

#include <algorithm>

#include <llvm/ADT/SmallPtrSet.h>

#include "languages/python/program/sdk_names.h"
#include "languages/python/program/standard_modules.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

bool is_package_file(std::string_view path) { return file_name_of(path) == "__init__.py"; }

llvm::SmallVector<std::string_view, 2> paths_of(const File& file) {
  llvm::SmallVector<std::string_view, 2> paths = {file.source.real_path};
  if (file.source.path != file.source.real_path) paths.push_back(file.source.path);
  for (const std::string& path : file.other_paths) paths.push_back(path);
  return paths;
}

std::string as_path(std::string_view dotted) {
  std::string path(dotted);
  std::ranges::replace(path, '.', '/');
  return path;
}

bool is_top(std::string_view folder) { return folder.empty() || folder == "/"; }

}  // namespace

ModuleFinder::ModuleFinder(std::deque<File>& files) {
  for (File& file : files) {
    for (const std::string_view stem : stems_of(file)) {
      // A package wins over a module of the same name.
      File*& known = modules_[stem];
      if (known == nullptr || is_package_file(file.source.real_path)) known = &file;
      for (std::string_view folder = parent_of(stem);
           !is_top(folder) && modules_.try_emplace(folder).second; folder = parent_of(folder)) {
      }
    }
  }
  for (const auto& entry : modules_) {
    stems_by_name_[file_name_of(entry.getKey())].push_back(entry.getKey());
  }
  for (auto& entry : stems_by_name_) std::ranges::sort(entry.second);
}

std::vector<std::string_view> ModuleFinder::stems_of(const File& file) {
  std::vector<std::string_view> stems;
  for (const std::string_view path : paths_of(file)) {
    if (!path.ends_with(".py")) continue;
    stems.push_back(is_package_file(path) ? parent_of(path) : path.substr(0, path.size() - 3));
  }
  return stems;
}

std::string_view ModuleFinder::known_stem(std::string_view stem) const {
  const auto found = modules_.find(stem);
  return found != modules_.end() ? found->getKey() : "";
}

std::span<const std::string_view> ModuleFinder::stems_named(std::string_view last_part) const {
  const auto found = stems_by_name_.find(last_part);
  return found != stems_by_name_.end() ? found->second : std::span<const std::string_view>();
}

bool ModuleFinder::is_package(std::string_view folder) const {
  const File* file = file_at(folder);
  return file != nullptr && is_package_file(file->source.real_path);
}

bool ModuleFinder::is_in_sdk(std::string_view stem) const {
  if (stems_named("_assertinfo").empty()) return false;
  for (; !is_top(stem); stem = parent_of(stem)) {
    if (file_name_of(stem) == kSdkPackage && modules_.contains(join_path(stem, "_assertinfo")))
      return true;
  }
  return false;
}

// The nearest known stem that `accepts`, of those that an import of `tail` may mean; else "".
std::string_view ModuleFinder::find_near(const File& importer, std::string_view tail,
                                         bool is_also_standard,
                                         llvm::function_ref<bool(std::string_view)> accepts) const {
  std::string_view stem;
  const auto is_in = [&](std::string_view folder) {
    stem = known_stem(join_path(folder, tail));
    return !stem.empty() && accepts(stem);
  };
  // A file in a package may still be run as a script, so its own folder comes after the others.
  llvm::SmallVector<std::string_view> packages;
  for (const std::string_view path : paths_of(importer)) {
    for (std::string_view folder = parent_of(path);; folder = parent_of(folder)) {
      if (is_package(folder)) {
        packages.push_back(folder);
      } else if (is_in(folder) ||
                 (!stems_named("src").empty() && is_in(join_path(folder, "src")))) {
        return stem;
      }
      if (is_top(folder)) break;
    }
  }
  return !is_also_standard && llvm::any_of(packages, is_in) ? stem : std::string_view();
}

ModuleFinder::Found ModuleFinder::find(const File& importer, std::string_view name) const {
  if (name.starts_with('.')) return find_relative(importer, name);
  const std::string tail = as_path(name);
  if (stems_named(file_name_of(tail)).empty()) return {};
  const bool is_also_standard = is_standard(name);

  const auto is_module = [&](std::string_view stem) {
    const File* file = file_at(stem);
    return file != nullptr && (file != &importer || !is_package(parent_of(stem)));
  };
  if (const std::string_view stem = find_near(importer, tail, is_also_standard, is_module);
      !stem.empty()) {
    // Only a script's own folder surely comes before the standard library.
    return {{stem},
            is_also_standard && stem != join_path(parent_of(importer.source.real_path), tail)};
  }

  // A folder with no __init__.py is Python's last resort too.
  std::vector<std::string_view> elsewhere = find_anywhere(tail);
  const auto is_folder = [&](std::string_view stem) { return file_at(stem) == nullptr; };
  if (is_also_standard || !std::ranges::all_of(elsewhere, is_folder)) {
    std::erase_if(elsewhere, is_folder);
    return {std::move(elsewhere), is_also_standard};
  }
  const std::string_view folder =
      find_near(importer, tail, is_also_standard, [](std::string_view) { return true; });
  if (!folder.empty()) return {{folder}};
  return {std::move(elsewhere)};
}

ModuleFinder::Found ModuleFinder::find_relative(const File& importer, std::string_view name) const {
  const size_t dots = std::min(name.find_first_not_of('.'), name.size());
  for (std::string_view folder : paths_of(importer)) {
    for (size_t level = 0; level < dots; ++level) folder = parent_of(folder);
    const std::string_view stem = known_stem(
        dots == name.size() ? std::string(folder) : join_path(folder, as_path(name.substr(dots))));
    if (!stem.empty()) return {{stem}};
  }
  return {};
}

// For a virtual environment, PYTHONPATH, or a script that extends sys.path.
std::vector<std::string_view> ModuleFinder::find_anywhere(const std::string& tail) const {
  std::vector<std::string_view> found;
  llvm::SmallPtrSet<const File*, 4> files;
  for (const std::string_view stem : stems_named(file_name_of(tail))) {
    if (!stem.ends_with("/" + tail) || is_package(stem.substr(0, stem.size() - tail.size() - 1))) {
      continue;
    }
    const File* file = file_at(stem);
    if (file != nullptr ? files.insert(file).second : stem.starts_with('/')) found.push_back(stem);
  }
  return found;
}

}  // namespace assertcat::python

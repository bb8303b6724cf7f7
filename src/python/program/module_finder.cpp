#include "python/program/module_finder.h"

#include <algorithm>

#include "fs/path.h"
#include "python/program/sdk_names.h"
#include "python/program/standard_modules.h"
#include "python/syntax/words.h"

namespace assertcat::python {
namespace {

bool is_package_file(std::string_view path) { return file_name_of(path) == "__init__.py"; }

std::vector<std::string_view> paths_of(const File& file) {
  std::vector<std::string_view> paths = {file.source.real_path, file.source.path};
  paths.insert(paths.end(), file.other_paths.begin(), file.other_paths.end());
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
  stems_by_name_.reserve(modules_.size());
  for (const auto& entry : modules_) {
    stems_by_name_.emplace_back(hash_word(file_name_of(entry.getKey())), entry.getKey());
  }
  std::ranges::sort(stems_by_name_);
}

std::vector<std::string_view> ModuleFinder::stems_of(const File& file) {
  std::vector<std::string_view> stems;
  for (const std::string_view path : paths_of(file)) {
    if (!path.ends_with(".py")) continue;
    stems.push_back(is_package_file(path) ? parent_of(path) : path.substr(0, path.size() - 3));
  }
  return stems;
}

std::set<std::string_view> ModuleFinder::names_of(const File& file) const {
  std::set<std::string_view> names;
  for (const std::string_view stem : stems_of(file)) {
    names.insert(file_name_of(stem));
    // `import package` gives the modules in it that anyone has loaded.
    if (is_package(parent_of(stem))) names.insert(file_name_of(parent_of(stem)));
  }
  return names;
}

bool ModuleFinder::is_package(std::string_view folder) const {
  const File* file = file_at(folder);
  return file != nullptr && is_package_file(file->source.real_path);
}

bool ModuleFinder::is_in_sdk(std::string_view stem) const {
  for (; !is_top(stem); stem = parent_of(stem)) {
    if (file_name_of(stem) == kSdkPackage && exists(join_path(stem, "_assertinfo"))) return true;
  }
  return false;
}

std::vector<std::string> ModuleFinder::find(const File& importer, std::string_view name) const {
  if (name.starts_with('.')) return find_relative(importer, name);
  const std::string tail = as_path(name);
  const bool is_standard =
      find_word(kStandardModules, name.substr(0, name.find('.'))) != std::string_view::npos;

  // A file in a package may still be run as a script, so its own folder comes after the others.
  std::vector<std::string> stems;
  std::vector<std::string> in_packages;
  for (const std::string_view path : paths_of(importer)) {
    for (std::string_view folder = parent_of(path);; folder = parent_of(folder)) {
      const bool is_own = folder == parent_of(path);
      if (!is_package(folder) && (is_own || !is_standard)) {
        stems.push_back(join_path(folder, tail));
        if (!is_standard) stems.push_back(join_path(join_path(folder, "src"), tail));
      } else if (!is_standard) {
        in_packages.push_back(join_path(folder, tail));
      }
      if (is_top(folder)) break;
    }
  }
  stems.insert(stems.end(), in_packages.begin(), in_packages.end());
  for (const std::string& stem : stems) {
    const File* file = file_at(stem);
    if (file != nullptr && (file != &importer || !is_package(parent_of(stem)))) return {stem};
  }
  if (is_standard) return {};

  // A folder with no __init__.py is Python's last resort too.
  std::vector<std::string> elsewhere = find_anywhere(tail);
  const auto has_file = [&](const std::string& stem) { return file_at(stem) != nullptr; };
  if (std::ranges::any_of(elsewhere, has_file)) {
    std::erase_if(elsewhere, std::not_fn(has_file));
    return elsewhere;
  }
  const auto near = std::ranges::find_if(stems, [&](const auto& stem) { return exists(stem); });
  return near != stems.end() ? std::vector{*near} : elsewhere;
}

std::string ModuleFinder::submodule_named(const File& importer, const Node& import) const {
  const std::string_view package = import[0].text;
  if (import.children.size() != 2 || package.starts_with('.')) return "";
  const auto has_file = [&](const std::string& stem) { return file_at(stem) != nullptr; };
  const std::vector<std::string> stems = find(importer, package);
  if (stems.empty() || std::ranges::any_of(stems, has_file)) return "";
  return std::string(package) + '.' + std::string(import[1].text);
}

std::vector<std::string> ModuleFinder::find_relative(const File& importer,
                                                     std::string_view name) const {
  const size_t dots = std::min(name.find_first_not_of('.'), name.size());
  for (std::string_view folder : paths_of(importer)) {
    for (size_t level = 0; level < dots; ++level) folder = parent_of(folder);
    std::string stem =
        dots == name.size() ? std::string(folder) : join_path(folder, as_path(name.substr(dots)));
    if (exists(stem)) return {std::move(stem)};
  }
  return {};
}

// For a virtual environment, PYTHONPATH, or a script that extends sys.path.
std::vector<std::string> ModuleFinder::find_anywhere(const std::string& tail) const {
  std::vector<std::string> found;
  for (const auto& [hash, stem] : std::ranges::equal_range(
           stems_by_name_, hash_word(file_name_of(tail)), {}, &NamedStem::first)) {
    if (!stem.ends_with("/" + tail) || is_package(stem.substr(0, stem.size() - tail.size() - 1))) {
      continue;
    }
    const File* file = file_at(stem);
    const auto is_same = [&](const std::string& other) { return file_at(other) == file; };
    if (file != nullptr ? std::ranges::none_of(found, is_same) : stem.starts_with('/')) {
      found.emplace_back(stem);
    }
  }
  return found;
}

}  // namespace assertcat::python

#include "languages/cpp/index/header_search.h"

#include <algorithm>
#include <tuple>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "trees/path.h"

namespace assertcat::cpp {
namespace {

// Of the names in `folder` that `accept` takes, the last, with numbers compared by value.
std::string last_name_in(Files& files, const std::string& folder,
                         llvm::function_ref<bool(llvm::StringRef)> accept) {
  std::string last;
  for (const DirectoryEntry& entry : files.list(folder)) {
    if (accept(entry.name) && llvm::StringRef(entry.name).compare_numeric(last) > 0) {
      last = entry.name;
    }
  }
  return last;
}

bool ends_with_path(std::string_view path, std::string_view tail) {
  return path.ends_with(tail) &&
         (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

}  // namespace

HeaderSearch::HeaderSearch(Files& files, const IncludeGraph& graph) : files_(files), graph_(graph) {
  const auto add = [&](const std::string& path) {
    Folder* folder = files.folder_at(path);
    if (folder != nullptr && !llvm::is_contained(default_folders_, folder)) {
      default_folders_.push_back(folder);
    }
  };
  const auto is_triple = [](llvm::StringRef name) { return name.contains("-linux"); };
  const std::string triple = files.folder_at("/usr/include/x86_64-linux-gnu") != nullptr
                                 ? "x86_64-linux-gnu"
                                 : last_name_in(files, "/usr/include", is_triple);
  const std::string version =
      last_name_in(files, "/usr/include/c++", [](llvm::StringRef name) { return name[0] <= '9'; });
  if (!version.empty()) {
    const std::string library = "/usr/include/c++/" + version;
    add(library);
    add("/usr/include/" + triple + "/c++/" + version);
    add(library + "/" + last_name_in(files, library, is_triple));
    add(library + "/backward");
  }
  default_folders_.push_back(&files.built_in_folder());
  add("/usr/local/include");
  add("/usr/include/" + triple);
  add("/usr/include");
}

SearchPath HeaderSearch::path_for(const Flags& flags, bool from_build) const {
  SearchPath path{.from_build = from_build};
  llvm::SmallPtrSet<const Folder*, 16> added;
  const auto add = [&](std::span<const std::string> names) {
    for (const std::string& name : names) {
      Folder* folder = files_.folder_at(name);
      if (folder == nullptr || llvm::is_contained(default_folders_, folder)) continue;
      if (added.insert(folder).second) path.folders.push_back(folder);
    }
  };
  add(flags.quote_folders);
  path.first_angled = path.folders.size();
  added.clear();
  add(flags.folders);
  add(flags.system_folders);
  path.first_default = path.folders.size();
  llvm::append_range(path.folders, default_folders_);
  return path;
}

AnyPath HeaderSearch::index(const SearchPath& path) const {
  AnyPath any;
  for (Folder* folder : std::span(path.folders).first(path.first_default)) {
    if (const auto names = files_.names_in(*folder)) {
      for (const std::string_view name : *names) any.by_entry[name].push_back(folder);
    } else {
      any.unlisted.push_back(folder);
    }
  }
  return any;
}

const File* HeaderSearch::beside(HeaderName header, const File& includer) const {
  if (const std::optional<Sdk> sdk = sdk_with_header(header.name)) return &files_.sdk(*sdk);
  if (header.name.starts_with('/')) return files_.file_at(header.name);
  Folder* folder = header.angled ? nullptr : files_.folder_of(includer);
  return folder != nullptr ? files_.file_in(*folder, header.name) : nullptr;
}

FoundHeader HeaderSearch::find(HeaderName header, const File& includer, const SearchPath& path,
                               size_t first_folder) const {
  FoundHeader found{.file = first_folder == 0 ? beside(header, includer) : nullptr};
  if (found.file != nullptr) return found;
  size_t index = std::max(first_folder, header.angled ? path.first_angled : 0);
  while (found.file == nullptr && index < path.folders.size()) {
    found.file = files_.file_in(*path.folders[index++], header.name);
  }
  found.next_folder = index;
  if (first_folder > 0 || graph_[includer].system) return found;
  if (found.file != nullptr && (path.from_build || index <= path.first_default)) return found;
  const File* guessed = guess(header, includer);
  if (guessed == nullptr) return found;
  // <time.h> is the system's, though the project has a util/time.h.
  const bool bare = header.angled && header.name.find('/') == std::string_view::npos;
  return found.file != nullptr && bare && !graph_[*guessed].reaches_sdk ? found
                                                                        : FoundHeader{guessed};
}

void HeaderSearch::find_all(HeaderName header, const File& includer, const AnyPath& path,
                            std::vector<const File*>& found,
                            std::vector<const Folder*>* holders) const {
  const File* near = beside(header, includer);
  if (near != nullptr) found.push_back(near);
  if (near != nullptr && near != &includer) return;
  const auto search = [&](std::span<Folder* const> folders, std::vector<const Folder*>* noted) {
    for (Folder* folder : folders) {
      const File* file = files_.file_in(*folder, header.name);
      if (file == nullptr) continue;
      found.push_back(file);
      if (noted != nullptr) noted->push_back(folder);
    }
  };
  if (const auto own = path.of_source.find(&includer); own != path.of_source.end()) {
    search(own->second, holders);
  } else {
    const auto listed = path.by_entry.find(header.name.substr(0, header.name.find('/')));
    if (listed != path.by_entry.end()) search(listed->second, holders);
    search(path.unlisted, holders);
  }
  search(default_folders_, nullptr);
  if (graph_[includer].system) return;
  if (const File* file = guess(header, includer)) found.push_back(file);
}

const File* HeaderSearch::guess(HeaderName header, const File& includer) const {
  if (header.name.starts_with('/') || graph_[includer].is_sdk) return nullptr;
  if (header.angled && header.name.find_first_of("./") == std::string_view::npos) return nullptr;
  llvm::StringRef tail = header.name;
  while (tail.consume_front("./") || tail.consume_front("../")) {
  }
  const File* file = nearest_source(tail, includer);
  if (file == nullptr) file = in_folders_above(header.name, includer);
  return file != &includer ? file : nullptr;
}

// Of those that share the most folders with the includer.
const File* HeaderSearch::nearest_source(std::string_view name, const File& includer) const {
  const std::span<const File* const> sources = files_.sources_named(file_name_of(name));
  std::string_view folder = includer.path;
  while (!sources.empty() && !folder.empty()) {
    folder.remove_suffix(1);
    folder = folder.substr(0, folder.rfind('/') + 1);
    const auto start_of = [&](const File* source) {
      return std::string_view(source->path).substr(0, folder.size());
    };
    const auto within = std::ranges::equal_range(sources, folder, {}, start_of);
    if (const auto best = best_among({within.begin(), within.end()}, name, includer)) return *best;
  }
  return nullptr;
}

// Nothing if none fits. Null where different files fit equally well: either would be a guess.
std::optional<const File*> HeaderSearch::best_among(std::span<const File* const> sources,
                                                    std::string_view name,
                                                    const File& includer) const {
  const File* best = nullptr;
  std::tuple<bool, ptrdiff_t> best_rank;
  bool tied = false;
  for (const File* source : sources) {
    const std::string_view path = source->path;
    if (source == &includer || (is_in_distribution(source->real_path) && graph_[*source].system) ||
        !(ends_with_path(path, name) || ends_with_path(source->real_path, name))) {
      continue;
    }
    const std::string_view root = path.substr(0, path.size() - std::min(path.size(), name.size()));
    const std::tuple rank(root.ends_with("include/"), -std::ranges::count(path, '/'));
    if (best == nullptr || rank > best_rank) {
      best = source;
      best_rank = rank;
      tied = false;
    } else if (rank == best_rank && graph_[*source].hash != graph_[*best].hash) {
      tied = true;
    }
  }
  if (best == nullptr) return std::nullopt;
  return tied ? nullptr : best;
}

// For files that the walk does not select, and for a catalog that is only a project's src/.
const File* HeaderSearch::in_folders_above(std::string_view name, const File& includer) const {
  constexpr int kMaxLevelsAboveCatalog = 3;
  const std::string in_include = join_path("include", name);
  const bool has_folder = name.find('/') != std::string_view::npos;
  int levels_above = 0;
  for (Folder* folder = files_.folder_of(includer); folder != nullptr;
       folder = files_.folder_at(parent_of(folder->real_path))) {
    const std::string& path = folder->real_path;
    const bool inside = is_within(path, files_.catalog());
    if (path.size() <= 1 || path == "/usr" || path == "/usr/local") break;
    if (!inside && is_within(files_.catalog(), path) && ++levels_above > kMaxLevelsAboveCatalog)
      break;
    const File* file = inside || has_folder ? files_.file_in(*folder, name) : nullptr;
    if (file == nullptr) file = files_.file_in(*folder, in_include);
    if (file != nullptr) return file;
  }
  return nullptr;
}

}  // namespace assertcat::cpp

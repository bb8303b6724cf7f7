#include "languages/python/program/neighbours.h"

#include "languages/python/program/installed.h"
#include "languages/python/syntax/words.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

// Links can make a folder its own subfolder.
constexpr size_t kMaxPackageDepth = 16;

}  // namespace

Neighbours::Neighbours(const FileSystem& file_system, std::deque<File>& files, Catalog& catalog)
    : file_system_(file_system), catalog_(catalog), files_(files), by_real_path_(files.size()) {
  for (File& file : files) by_real_path_[file.source.real_path] = &file;
}

Neighbours::Folder& Neighbours::folder_at(const std::string& path, Links links) {
  const auto [entry, is_new] = folders_.try_emplace(path);
  Folder& folder = entry->second;
  if (!is_new) return folder;
  const ErrorOr<Resolved> real =
      links == Links::kNone ? Resolved{path} : resolve(file_system_, path);
  auto listing = real ? file_system_.list(real->path) : real.getError();
  if (!listing) {
    report(path, listing.getError());
    return folder;
  }
  for (DirectoryEntry& child : *listing) {
    llvm::StringRef name = child.name;
    folder.is_package = folder.is_package || name == "__init__.py";
    const bool is_module = name.consume_back(".py");
    if (is_module ? !by_real_path_.contains(join_path(path, child.name))
                  : child.type == FileType::kDirectory || child.type == FileType::kSymlink) {
      const uint32_t hash = hash_word(name);
      folder.candidates.emplace(hash, std::move(child));
    }
  }
  return folder;
}

void Neighbours::add_imported_by(const File& file) {
  if (file.prefiltered.import_words.empty()) return;
  for (std::string folder(parent_of(file.source.real_path));; folder = parent_of(folder)) {
    const bool is_package = folder_at(folder, Links::kNone).is_package;
    // Beside an installed package lie only other packages.
    if (!is_package && file.is_installed && installed_package_of(folder).empty()) break;
    add_from(folder, file, 0);
    if (!is_package || folder == "/") break;
    add_file(join_path(folder, "__init__.py"));
  }
}

void Neighbours::add_from(const std::string& path, const File& importer, size_t depth) {
  const Folder& folder = folder_at(path);
  if (folder.candidates.empty() || depth > kMaxPackageDepth) return;
  for (const uint32_t word : importer.prefiltered.import_words) {
    for (auto [entry, end] = folder.candidates.equal_range(word); entry != end; ++entry) {
      const std::string child = join_path(path, entry->second.name);
      if (child.ends_with(".py")) {
        add_file(child);
        continue;
      }
      if (folder_at(child).is_package) add_file(join_path(child, "__init__.py"));
      // Going only a little way below a link keeps a ring of them from multiplying the work.
      const bool is_link = entry->second.type == FileType::kSymlink;
      add_from(child, importer, is_link ? std::max(depth + 1, kMaxPackageDepth - 3) : depth + 1);
    }
  }
}

void Neighbours::add_file(const std::string& path) {
  if (!by_real_path_.try_emplace(path).second) return;
  const ErrorOr<Resolved> real = resolve(file_system_, path);
  if (!real) report(path, real.getError());
  if (!real || real->status.type != FileType::kRegular) return;
  File*& file = by_real_path_[real->path];
  if (file == nullptr) {
    file = &files_.emplace_back(File{.source = {real->path, real->path},
                                     .in_catalog = false,
                                     .is_installed = !installed_package_of(real->path).empty()});
  }
  if (real->path != path) file->other_paths.push_back(path);
}

// What is not there, Python could not import either.
void Neighbours::report(const std::string& path, std::error_code error) {
  using enum std::errc;
  if (error != no_such_file_or_directory && error != not_a_directory &&
      error != too_many_symbolic_link_levels) {
    catalog_.observations.push_back(failed_read(path, error));
  }
}

}  // namespace assertcat::python

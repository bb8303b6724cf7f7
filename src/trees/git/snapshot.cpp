#include "trees/git/snapshot.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::git {
namespace {

// A larger file is no script or source.
constexpr uint64_t kMaxTextBytes = uint64_t{64} << 20;

// The topmost of a path and the folders above it, of which `entries` has nothing.
std::string_view topmost_absent(std::string_view path, const Entries& entries) {
  for (std::string_view above = parent_of(path); !above.empty(); above = parent_of(above)) {
    const std::string prefix = join_path(above, "");
    const auto next = entries.lower_bound(prefix);
    if (next != entries.end() && next->first.starts_with(prefix)) break;
    path = above;
  }
  return path;
}

uint32_t permissions_of(const Entry& entry) {
  return entry.mode == Mode::kExecutable ? 0755 : 0644;
}

}  // namespace

Snapshot::Snapshot(const Repository& repository, const std::string& commit) {
  check_out(repository, repository.index(),
            commit.empty() ? Entries() : repository.files_of(commit), commit);
}

Snapshot::Snapshot(const Repository& repository, Uncommitted state) {
  if (state == Uncommitted::kWorkTree) {
    take_modes_of_index(repository);
    return;
  }
  const Index index = repository.index();
  if (!index.unmerged.empty()) {
    throw Error(fmt::format("{} has a conflict; resolve it, and stage the file with `git add`",
                            *index.unmerged.begin()));
  }
  Entries staged = index.entries;
  for (const std::string& path : repository.only_announced()) staged.erase(path);
  // After `git rm --cached` a file stays on the disk, where it may be ignored.
  const std::optional<std::string> head = repository.commit_named("HEAD");
  for (const auto& [path, entry] : head ? repository.files_of(*head) : Entries()) {
    if (staged.contains(path)) continue;
    const std::string whole = join_path(repository.top(), path);
    const ErrorOr<FileStatus> left = disk_.status(whole);
    if (left && left->type != FileType::kDirectory) put(whole, std::nullopt);
  }
  check_out(repository, index, staged, "");
}

void Snapshot::take_modes(const Repository& repository, const Entries& entries) {
  if (repository.trusts_execute_bits()) return;
  for (const auto& [path, entry] : entries) {
    permissions_[join_path(repository.top(), path)] = permissions_of(entry);
  }
}

void Snapshot::take_modes_of_index(const Repository& repository) {
  const Entries entries = repository.index().entries;
  take_modes(repository, entries);
  for (const auto& [path, entry] : entries) {
    if (entry.mode != Mode::kSubmodule) continue;
    if (const auto inner = repository.submodule(path)) take_modes_of_index(*inner);
  }
}

void Snapshot::check_out(const Repository& repository, const Index& index, const Entries& wanted,
                         const std::string& commit) {
  take_modes(repository, wanted);
  std::set<std::string> unstaged = repository.unstaged();
  unstaged.insert(index.unmerged.begin(), index.unmerged.end());
  unstaged.insert(index.unwatched.begin(), index.unwatched.end());
  const auto hide_unless_wanted = [&](const std::string& path) {
    if (wanted.contains(path)) return;
    put(join_path(repository.top(), topmost_absent(path, wanted)), std::nullopt);
  };
  llvm::for_each(unstaged, hide_unless_wanted);
  llvm::for_each(llvm::make_first_range(index.entries), hide_unless_wanted);

  std::vector<const Entries::value_type*> changed;
  std::map<std::string, std::string> paths_by_id;
  for (const auto& each : wanted) {
    const auto& [path, entry] = each;
    const auto staged = index.entries.find(path);
    if (entry.mode == Mode::kSubmodule) {
      check_out_submodule(repository, path, entry.id);
    } else if (!index.not_checked_out.contains(path) &&
               (staged == index.entries.end() || staged->second != entry ||
                unstaged.contains(path))) {
      changed.push_back(&each);
      paths_by_id.try_emplace(entry.id, path);
    }
  }
  const std::map<std::string, std::string> blobs = repository.blobs(paths_by_id, commit);
  for (const auto& [path, entry] : llvm::make_pointee_range(changed)) {
    const std::string whole = join_path(repository.top(), path);
    make_folder(std::string(parent_of(whole)));
    put(whole, node_of(repository, path, entry, blobs.at(entry.id)));
  }
}

void Snapshot::check_out_submodule(const Repository& repository, const std::string& path,
                                   const std::string& commit) {
  const std::optional<Repository> inner = repository.submodule(path);
  if (!inner) return;
  const bool has_it = inner->commit_named(commit).has_value();
  if (!has_it) unread_.push_back(inner->top());
  check_out(*inner, inner->index(), has_it ? inner->files_of(commit) : Entries(), commit);
}

Snapshot::Node Snapshot::node_of(const Repository& repository, const std::string& path,
                                 const Entry& entry, std::string bytes) const {
  if (entry.mode == Mode::kLink) return {{FileType::kSymlink, 0777}, std::move(bytes)};
  const std::string whole = join_path(repository.top(), path);
  if (std::optional<std::string> large = repository.large_file(bytes)) {
    bytes = std::move(*large);
  } else if (const auto present = disk_.read(whole, kMaxTextBytes);
             present && contains(*present, "\r\n") && !contains(bytes, "\r\n")) {
    // Either the change or the checkout brought them.
    bytes = repository.with_line_endings(entry.id, path);
  }
  const FileStatus status{.permissions = permissions_of(entry), .size = bytes.size()};
  return {status, std::move(bytes)};
}

void Snapshot::put(const std::string& path, std::optional<Node> node) {
  nodes_[path] = std::move(node);
  names_[std::string(parent_of(path))].emplace(file_name_of(path));
}

void Snapshot::make_folder(const std::string& path) {
  if (path == "/") return;
  make_folder(std::string(parent_of(path)));
  const ErrorOr<FileStatus> present = status(path);
  if (!present || present->type != FileType::kDirectory)
    put(path, Node{{FileType::kDirectory, 0755}});
}

ErrorOr<const Snapshot::Node*> Snapshot::find(std::string_view path) const {
  for (std::string_view above = path; above.size() > 1; above = parent_of(above)) {
    const auto found = nodes_.find(above);
    if (found == nodes_.end()) continue;
    if (above.size() == path.size() && found->second) return &*found->second;
    return std::errc::no_such_file_or_directory;
  }
  return nullptr;
}

ErrorOr<const Snapshot::Node*> Snapshot::find(std::string_view path, FileType type) const {
  ErrorOr<const Node*> node = find(path);
  if (!node || *node == nullptr || (*node)->status.type == type) return node;
  if (type == FileType::kDirectory) return std::errc::not_a_directory;
  return (*node)->status.type == FileType::kDirectory ? std::errc::is_a_directory
                                                      : std::errc::invalid_argument;
}

ErrorOr<FileStatus> Snapshot::status(const std::string& path) const {
  const ErrorOr<const Node*> node = find(path);
  if (!node) return node.getError();
  if (*node != nullptr) return (*node)->status;
  ErrorOr<FileStatus> status = disk_.status(path);
  if (const auto tracked = permissions_.find(path);
      tracked != permissions_.end() && status && status->type == FileType::kRegular) {
    status->permissions = tracked->second;
  }
  return status;
}

ErrorOr<std::string> Snapshot::read_link(const std::string& path) const {
  const ErrorOr<const Node*> node = find(path, FileType::kSymlink);
  if (!node) return node.getError();
  if (*node == nullptr) return disk_.read_link(path);
  return (*node)->bytes;
}

ErrorOr<std::vector<DirectoryEntry>> Snapshot::list(const std::string& path) const {
  const ErrorOr<const Node*> node = find(path, FileType::kDirectory);
  if (!node) return node.getError();
  ErrorOr<std::vector<DirectoryEntry>> entries = std::vector<DirectoryEntry>();
  if (*node == nullptr) entries = disk_.list(path);
  const auto names = names_.find(path);
  if (!entries || names == names_.end()) return entries;
  std::erase_if(*entries, [&](const auto& entry) { return names->second.contains(entry.name); });
  for (const std::string& name : names->second) {
    if (const auto& child = nodes_.at(join_path(path, name)))
      entries->push_back({name, child->status.type});
  }
  return entries;
}

ErrorOr<std::string> Snapshot::read(const std::string& path, uint64_t limit) const {
  const ErrorOr<const Node*> node = find(path, FileType::kRegular);
  if (!node) return node.getError();
  if (*node == nullptr) return disk_.read(path, limit);
  if ((*node)->bytes.size() > limit) return std::errc::file_too_large;
  return (*node)->bytes;
}

ErrorOr<std::string> Snapshot::read_head(const std::string& path, size_t count) const {
  return read_range(path, 0, count);
}

ErrorOr<std::string> Snapshot::read_range(const std::string& path, uint64_t offset,
                                          uint64_t count) const {
  const ErrorOr<const Node*> node = find(path, FileType::kRegular);
  if (!node) return node.getError();
  if (*node == nullptr) return disk_.read_range(path, offset, count);
  return (*node)->bytes.substr(offset, count);
}

}  // namespace assertcat::git

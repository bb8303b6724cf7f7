#include "trees/dockerfile/file_tree.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "model/sdk.h"
#include "trees/dockerfile/ignore_file.h"
#include "trees/dockerfile/syntax.h"

namespace assertcat::dockerfile {
namespace {

constexpr int kMaxLinkHops = 40;        // as in Linux
constexpr size_t kMaxPathBytes = 4096;  // likewise
constexpr size_t kMaxWrites = 4'000'000;
constexpr size_t kMaxMatches = 100'000;

llvm::SmallVector<llvm::StringRef> names_in(llvm::StringRef path) {
  llvm::SmallVector<llvm::StringRef> names;
  path.split(names, '/', -1, /*KeepEmpty=*/false);
  return names;
}

Entry& unshared(std::shared_ptr<Entry>& slot) {
  if (slot.use_count() > 1) slot = std::make_shared<Entry>(*slot);
  return *slot;
}

Entry without_children(const Entry& entry) {
  return {entry.type,      entry.content, entry.data,    entry.permissions,
          entry.owner,     entry.group,   entry.made_by, entry.command,
          entry.placed_by, entry.opening, entry.changes};
}

// What an opening of `folder` means for a path below it.
Opening passed_down(Opening opening, std::string_view folder, std::string_view path) {
  return opening.reaches_anything() || !enters_platform_folder(folder, path) ? opening : Opening{};
}

// Where the platform expects a folder, an opaque entry is shown as one.
FileType shown_type(const Entry& entry, std::string_view path) {
  const bool is_folder = entry.is_opaque() &&
                         (is_within(kDefaultCatalog, path) || is_within(kDefaultTemplates, path) ||
                          parent_of(path) == kDefaultTemplates);
  return is_folder ? FileType::kDirectory : entry.type;
}

}  // namespace

void Opening::widen(Opening other) {
  if (other.step != nullptr && !reaches_anything()) *this = other;
}

void Changes::add(Changes other) {
  for (const auto part : {&Changes::removal, &Changes::edit, &Changes::mode}) {
    if (this->*part == nullptr) this->*part = other.*part;
  }
}

bool enters_platform_folder(std::string_view folder, std::string_view path) {
  static constexpr std::array<std::string_view, 5> kFolders = {
      "/opt/antithesis", kDefaultCatalog, "/opt/antithesis/test", kDefaultTemplates, "/symbols"};
  return std::ranges::any_of(kFolders, [&](std::string_view own) {
    return is_within(path, own) && !is_within(folder, own);
  });
}

std::string absolute_path(std::string_view folder, std::string_view path) {
  llvm::SmallString<256> plain(join_path(folder, path));
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  return '/' + plain.str().ltrim('/').str();
}

void for_each_entry(const Entry& folder, const std::string& path,
                    const std::function<void(const std::string& path, const Entry&)>& visit) {
  if (folder.children.empty()) return;
  std::string below = join_path(path, "");
  const size_t name_start = below.size();
  for (const auto& [name, child] : folder.children) {
    visit(below.replace(name_start, below.npos, name), *child);
    for_each_entry(*child, below, visit);
  }
}

FileTree::FileTree(const FileSystem& checkout, std::shared_ptr<Entry> root)
    : checkout_(&checkout), root_(root ? std::move(root) : std::make_shared<Entry>()) {}

ErrorOr<const Entry&> FileTree::find(std::string_view path) const {
  const Entry* entry = root_.get();
  for (const llvm::StringRef name : names_in(path)) {
    const auto child = entry->children.find(std::string_view(name));
    if (child == entry->children.end()) return std::errc::no_such_file_or_directory;
    entry = child->second.get();
  }
  return *entry;
}

uint32_t FileTree::permissions_of(const Entry& entry) const {
  if (entry.permissions || entry.content != Entry::Content::kCheckout) {
    return entry.permissions.value_or(0755);
  }
  const ErrorOr<FileStatus> status = checkout_->status(entry.data);
  return status ? status->permissions : 0644;
}

ErrorOr<FileStatus> FileTree::status(const std::string& path) const {
  const ErrorOr<const Entry&> entry = find(path);
  if (!entry) return entry.getError();
  ErrorOr<FileStatus> status =
      FileStatus{.permissions = 0755, .size = entry->has_known_content() ? entry->data.size() : 0};
  if (entry->content == Entry::Content::kCheckout) status = checkout_->status(entry->data);
  if (!status) return status;
  return FileStatus{shown_type(*entry, path), entry->permissions.value_or(status->permissions),
                    entry->owner, entry->group, status->size};
}

ErrorOr<std::string> FileTree::read_link(const std::string& path) const {
  const ErrorOr<const Entry&> entry = find(path);
  if (!entry) return entry.getError();
  if (entry->type != FileType::kSymlink) return std::errc::invalid_argument;
  return entry->data;
}

ErrorOr<std::vector<DirectoryEntry>> FileTree::list(const std::string& path) const {
  const ErrorOr<const Entry&> entry = find(path);
  if (!entry) return entry.getError();
  if (shown_type(*entry, path) != FileType::kDirectory) return std::errc::not_a_directory;
  std::vector<DirectoryEntry> entries;
  entries.reserve(entry->children.size());
  for (const auto& [name, child] : entry->children) {
    entries.push_back(
        {name, child->is_opaque() ? shown_type(*child, join_path(path, name)) : child->type});
  }
  return entries;
}

ErrorOr<std::string> FileTree::read(const std::string& path, uint64_t limit) const {
  const ErrorOr<const Entry&> entry = find(path);
  if (!entry) return entry.getError();
  if (entry->type != FileType::kRegular) return std::errc::invalid_argument;
  if (entry->content == Entry::Content::kCheckout) return checkout_->read(entry->data, limit);
  if (!entry->has_known_content()) return std::string();
  if (entry->data.size() > limit) return std::errc::file_too_large;
  return entry->data;
}

ErrorOr<std::string> FileTree::read_head(const std::string& path, size_t count) const {
  const ErrorOr<const Entry&> entry = find(path);
  if (!entry) return entry.getError();
  if (entry->type != FileType::kRegular) return std::errc::invalid_argument;
  if (entry->content == Entry::Content::kCheckout) return checkout_->read_head(entry->data, count);
  return entry->data.substr(0, entry->has_known_content() ? count : 0);
}

Lookup FileTree::look_up(std::string_view path, FollowLast follow) const {
  Lookup found{"/"};
  std::vector<std::shared_ptr<const Entry>> way = {root_};
  llvm::SmallVector<llvm::StringRef> rest = llvm::to_vector(llvm::reverse(names_in(path)));
  for (int hops = 0; !rest.empty();) {
    const llvm::StringRef name = rest.pop_back_val();
    if (name == ".." && way.size() > 1) {
      way.pop_back();
      found.path.resize(parent_of(found.path).size());
    }
    if (name == "." || name == "..") continue;
    const Entry& folder = *way.back();
    const auto child = folder.children.find(std::string_view(name));
    if (child == folder.children.end() || hops > kMaxLinkHops) {
      rest.push_back(name);
      std::string whole = absolute_path(found.path, llvm::join(llvm::reverse(rest), "/"));
      if (hops <= kMaxLinkHops)
        found.uncertainty.widen(passed_down(folder.opening, found.path, whole));
      found.path = std::move(whole);
      return found;
    }
    const Entry& entry = *child->second;
    if (entry.type != FileType::kSymlink || (rest.empty() && follow == FollowLast::kNo)) {
      way.push_back(child->second);
      found.path = join_path(found.path, name);
      continue;
    }
    ++hops;
    found.uncertainty.widen({entry.changes.removal, Reach::kAnything});
    llvm::append_range(rest, llvm::reverse(names_in(entry.data)));
    if (entry.data.starts_with('/')) {
      way.resize(1);
      found.path = "/";
    }
  }
  found.entry = way.back();
  found.uncertainty.widen({found.entry->changes.removal, Reach::kAnything});
  return found;
}

FileTree::Matches FileTree::glob(std::string_view pattern, Wildcards wildcards) const {
  Matches found{{"/"}};
  for (const llvm::StringRef part : names_in(pattern)) {
    const bool is_plain = part.find_first_of("*?[\\") == llvm::StringRef::npos;
    const std::string wanted = part.str();
    std::vector<std::string> next;
    for (const std::string& path : found.paths) {
      if (is_plain) {
        const Lookup entry = look_up(join_path(path, part), FollowLast::kNo);
        if (entry.entry) next.push_back(join_path(path, part));
        if (!entry.entry) found.more.widen(entry.uncertainty);
        continue;
      }
      const Lookup folder = look_up(path);
      if (!folder.entry) continue;
      found.more.widen(folder.entry->opening);
      if (part == "**" && wildcards == Wildcards::kDockerWithParents) {
        next.push_back(path);
        for_each_entry(*folder.entry, path, [&](const std::string& below, const Entry& entry) {
          if (entry.is_folder()) next.push_back(below);
        });
        continue;
      }
      const bool skips_hidden = wildcards == Wildcards::kShell && !part.starts_with(".");
      for (const auto& [name, child] : folder.entry->children) {
        if (name_matches(wanted, name) && !(skips_hidden && name.starts_with('.'))) {
          next.push_back(join_path(path, name));
        }
      }
      if (next.size() > kMaxMatches) throw Fault("a pattern matches over 100,000 paths");
    }
    found.paths = std::move(next);
  }
  if (pattern.ends_with('/')) {
    std::erase_if(found.paths, [&](const std::string& path) { return !look_up(path).is_folder(); });
  }
  return found;
}

void FileTree::begin(const Step* step, uint32_t owner) {
  step_ = step;
  owner_ = owner;
}

Entry FileTree::new_entry(FileType type, Entry::Content content, std::string data) const {
  return {.type = type,
          .content = content,
          .data = std::move(data),
          .permissions = type == FileType::kRegular     ? 0644
                         : type == FileType::kDirectory ? 0755
                                                        : 0777,
          .owner = owner_,
          .group = owner_ == 0 ? 0 : kUnknownOwner,
          .made_by = step_,
          .placed_by = step_};
}

Entry FileTree::new_opaque(Opening opening) const {
  Entry entry = new_entry(FileType::kRegular, Entry::Content::kOpaque);
  entry.permissions = 0755;
  entry.made_by = opening.step;
  entry.opening = opening;
  entry.changes.mode = opening.step;
  return entry;
}

void FileTree::count_write(std::string_view path) {
  if (path.size() > kMaxPathBytes) throw Fault("a path is longer than 4096 bytes");
  if (++writes_ > kMaxWrites) throw Fault("the build writes over 4 million files, the limit");
}

Entry& FileTree::subfolder(Entry& parent, std::string_view path) {
  std::shared_ptr<Entry>& slot = parent.children[std::string(file_name_of(path))];
  if (slot && slot->is_folder()) return unshared(slot);
  count_write(path);
  Entry folder = new_entry(FileType::kDirectory, Entry::Content::kText);
  folder.opening = slot ? slot->opening : passed_down(parent.opening, parent_of(path), path);
  // It may have been there before, with another mode.
  folder.changes.mode = folder.opening.step;
  slot = std::make_shared<Entry>(std::move(folder));
  return *slot;
}

Entry& FileTree::make_folder(std::string_view path) {
  Entry* folder = &unshared(root_);
  for (const llvm::StringRef name : names_in(path)) {
    folder = &subfolder(*folder, path.substr(0, name.end() - path.data()));
  }
  return *folder;
}

std::shared_ptr<Entry>& FileTree::slot_of(std::string_view path) {
  if (path == "/") return root_;
  return make_folder(parent_of(path)).children[std::string(file_name_of(path))];
}

void FileTree::put(std::string_view path, Entry entry) {
  count_write(path);
  if (path == "/" && !entry.is_folder()) return;
  slot_of(path) = std::make_shared<Entry>(std::move(entry));
}

void FileTree::remove(std::string_view path) {
  if (path != "/" && find(path)) {
    make_folder(parent_of(path)).children.erase(std::string(file_name_of(path)));
  }
}

void FileTree::merge(std::string_view path, const Entry& source, const Adjust& adjust) {
  if (path != "/") {
    merge_into(make_folder(parent_of(path)), std::string(path), path.size() + 1, source, adjust);
    return;
  }
  unshared(root_).opening.widen(source.opening);
  for (const auto& [name, child] : source.children)
    merge_into(*root_, '/' + name, 1, *child, adjust);
}

// `top` is where the part of `path` below the copy's destination starts.
void FileTree::merge_into(Entry& parent, const std::string& path, size_t top, const Entry& source,
                          const Adjust& adjust) {
  count_write(path);
  Entry copy = without_children(source);
  copy.placed_by = step_;
  adjust(copy, llvm::StringRef(path).substr(top));
  std::shared_ptr<Entry>& slot = parent.children[std::string(file_name_of(path))];
  if (!source.is_folder() && !(source.is_opaque() && slot && slot->is_folder())) {
    slot = std::make_shared<Entry>(std::move(copy));
    return;
  }
  if (slot && slot->type == FileType::kSymlink) {
    // Builders differ on whether they follow it.
    unshared(slot).changes.add(Changes::all(step_));
    unshared(root_).opening.widen({step_, Reach::kAnything});
    return;
  }
  const bool is_new = slot == nullptr;
  Entry& folder = subfolder(parent, path);
  const bool may_differ =
      is_new ? folder.opening.step != nullptr
             : permissions_of(folder) != permissions_of(copy) || folder.owner != copy.owner;
  if (is_new) {
    copy.opening.widen(folder.opening);
    folder = std::move(copy);
  }
  folder.opening.widen(source.opening);
  if (may_differ) folder.changes.add({.mode = step_});
  if (source.opening.reaches_anything() && !is_new) {
    for (auto& [name, child] : folder.children) {
      disturb(child, join_path(path, name), source.opening, {});
    }
  }
  for (const auto& [name, child] : source.children) {
    merge_into(folder, join_path(path, name), top, *child, adjust);
  }
}

void FileTree::update(std::string_view path, Depth depth,
                      const std::function<void(Entry&)>& change) {
  if (!find(path)) return;
  Entry& entry = unshared(slot_of(path));
  change(entry);
  if (depth == Depth::kAllBelow) update_below(entry, change);
}

void FileTree::update_below(Entry& entry, const std::function<void(Entry&)>& change) {
  for (auto& [name, child] : entry.children) {
    count_write();
    change(unshared(child));
    update_below(*child, change);
  }
}

void FileTree::disturb(std::string_view path, Opening opening, Changes changes) {
  if (find(path)) disturb(slot_of(path), std::string(path), opening, changes);
}

void FileTree::disturb(std::shared_ptr<Entry>& slot, const std::string& path, Opening opening,
                       Changes changes) {
  Changes all = slot->changes;
  all.add(changes);
  if (!slot->is_folder() && !slot->is_opaque() && all == slot->changes) return;
  count_write();
  Entry& entry = unshared(slot);
  entry.changes = all;
  if (entry.is_folder() || entry.is_opaque()) entry.opening.widen(opening);
  for (auto& [name, child] : entry.children) {
    const std::string below = child->is_folder() ? join_path(path, name) : std::string();
    disturb(child, below, passed_down(opening, path, below), changes);
  }
}

}  // namespace assertcat::dockerfile

#include "trees/image/layered_file_system.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "trees/path.h"

namespace assertcat::image {
namespace {

constexpr std::string_view kWhiteoutPrefix = ".wh.";
constexpr std::string_view kOpaqueWhiteout = ".wh..wh..opq";

bool is_whiteout(const Layer::Entry& entry) {
  return file_name_of(entry.path).starts_with(kWhiteoutPrefix);
}

}  // namespace

FileStatus LayeredFileSystem::Node::status() const {
  return entry != nullptr ? entry->status : FileStatus{FileType::kDirectory, 0755};
}

void LayeredFileSystem::apply(std::shared_ptr<const Layer> layer) {
  const Layer& added = *layers_.emplace_back(std::move(layer));
  apply_whiteouts(added);
  for (const Layer::Entry& entry : added.entries()) {
    count_node();
    if (!is_whiteout(entry)) {
      add(added, entry);
    } else if (find(parent_of(entry.path)).getError() == std::errc::no_such_file_or_directory) {
      make_folder(parent_of(entry.path));
    }
  }
}

// They hide only what lower layers hold, wherever they stand in their own, so they go first.
void LayeredFileSystem::apply_whiteouts(const Layer& layer) {
  if (std::ranges::none_of(layer.entries(), is_whiteout)) return;
  // A whiteout in a folder that replaces a link must not reach through that link.
  for (const Layer::Entry& entry : layer.entries()) {
    if (entry.status.type != FileType::kDirectory) continue;
    if (const auto old = find(entry.path); old && old->type() == FileType::kSymlink) {
      find_folder(parent_of(entry.path))->children.erase(file_name_of(entry.path));
    }
  }
  for (const Layer::Entry& entry : layer.entries()) {
    const std::string_view name = file_name_of(entry.path);
    if (name == kWhiteoutPrefix)
      throw Error(fmt::format("the whiteout {} names no file", entry.path));
    Node* folder = is_whiteout(entry) ? find_folder(parent_of(entry.path)) : nullptr;
    if (folder == nullptr) continue;
    if (name == kOpaqueWhiteout) {
      folder->children.clear();
    } else {
      folder->children.erase(name.substr(kWhiteoutPrefix.size()));
    }
  }
}

void LayeredFileSystem::add(const Layer& layer, const Layer::Entry& entry) {
  Node added{&layer, &entry};
  if (entry.is_hard_link) {
    const ErrorOr<Resolved> target = resolve(*this, entry.link, FollowLast::kNo);
    if (!target || target->status.type == FileType::kDirectory) {
      throw Error(fmt::format("{} is a hard link to {}, which is no file", entry.path, entry.link));
    }
    const Node& original = *find(target->path);
    added = {original.layer, original.entry};
  }
  const bool is_folder = added.type() == FileType::kDirectory;
  if (entry.path == "/" && !is_folder) throw Error("its root is no folder");
  Node& node = entry.path == "/"
                   ? root_
                   : make_folder(parent_of(entry.path)).children[file_name_of(entry.path)];
  // A folder over a folder changes only the attributes.
  if (is_folder) added.children = std::move(node.children);
  node = std::move(added);
}

void LayeredFileSystem::count_node() {
  if (++nodes_made_ <= kMaxEntries) return;
  throw PastLimit(fmt::format("the image has more entries than the limit of {}", kMaxEntries));
}

auto LayeredFileSystem::find(std::string_view path) const -> ErrorOr<const Node&> {
  const Node* node = &root_;
  for (const llvm::StringRef name : llvm::split(path, '/')) {
    if (name.empty()) continue;
    const auto child = node->children.find(name);
    if (child == node->children.end()) {
      return node->type() == FileType::kDirectory ? std::errc::no_such_file_or_directory
                                                  : std::errc::not_a_directory;
    }
    node = &child->second;
  }
  return *node;
}

// Follows links, as unpacking a layer inside the root does.
LayeredFileSystem::Node* LayeredFileSystem::find_folder(std::string_view path) {
  ErrorOr<const Node&> node = find(path);
  if (node ? node->type() == FileType::kSymlink : node.getError() == std::errc::not_a_directory) {
    const ErrorOr<Resolved> real = resolve(*this, path);
    if (!real) return nullptr;
    if (real->path.size() > kMaxPathBytes) {
      throw PastLimit(
          fmt::format("{} leads to a path longer than the limit of {} bytes", path, kMaxPathBytes));
    }
    node = find(real->path);
  }
  return node && node->type() == FileType::kDirectory ? const_cast<Node*>(&*node) : nullptr;
}

// `path` lies in an entry's path, which outlives the tree.
LayeredFileSystem::Node& LayeredFileSystem::make_folder(std::string_view path) {
  Node* folder = &root_;
  for (const llvm::StringRef name : llvm::split(path, '/')) {
    if (name.empty()) continue;
    const auto [child, is_new] = folder->children.try_emplace(name);
    if (is_new) count_node();
    folder = &child->second;
    if (folder->type() == FileType::kDirectory) continue;
    // What is in the way gives way, as it does in an overlay file system.
    Node* target = find_folder(path.substr(0, name.end() - path.data()));
    folder = target != nullptr ? target : &(*folder = Node());
  }
  return *folder;
}

ErrorOr<FileStatus> LayeredFileSystem::status(const std::string& path) const {
  const auto node = find(path);
  if (!node) return node.getError();
  return node->status();
}

ErrorOr<std::string> LayeredFileSystem::read_link(const std::string& path) const {
  const auto node = find(path);
  if (!node) return node.getError();
  if (node->type() != FileType::kSymlink) return std::errc::invalid_argument;
  return std::string(node->entry->link);
}

ErrorOr<std::vector<DirectoryEntry>> LayeredFileSystem::list(const std::string& path) const {
  const auto node = find(path);
  if (!node) return node.getError();
  if (node->type() != FileType::kDirectory) return std::errc::not_a_directory;
  std::vector<DirectoryEntry> entries;
  entries.reserve(node->children.size());
  for (const auto& [name, child] : node->children) {
    entries.push_back({std::string(name), child.type()});
  }
  return entries;
}

ErrorOr<std::string> LayeredFileSystem::read(const std::string& path, uint64_t limit) const {
  const ErrorOr<FileStatus> file = status(path);
  if (file && file->type == FileType::kRegular && file->size > limit) {
    return std::errc::file_too_large;
  }
  return read_head(path, limit);
}

ErrorOr<std::string> LayeredFileSystem::read_head(const std::string& path, size_t count) const {
  const auto node = find(path);
  if (!node) return node.getError();
  if (node->type() == FileType::kDirectory) return std::errc::is_a_directory;
  if (node->type() != FileType::kRegular) return std::errc::not_supported;
  try {
    return node->layer->read(*node->entry, std::min<uint64_t>(count, node->status().size));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {} in the image: {}", path, error.what()));
  }
}

ErrorOr<std::string> LayeredFileSystem::read_range(const std::string& path, uint64_t offset,
                                                   uint64_t count) const {
  const auto node = find(path);
  if (!node) return node.getError();
  if (node->type() != FileType::kRegular) return std::errc::invalid_argument;
  std::optional<std::string> bytes = node->layer->read_range(*node->entry, offset, count);
  if (!bytes) return std::errc::not_supported;
  return std::move(*bytes);
}

}  // namespace assertcat::image

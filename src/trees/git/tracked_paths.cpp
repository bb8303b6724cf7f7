#include "trees/git/tracked_paths.h"

#include <algorithm>
#include <optional>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include "trees/path.h"

// The format is that of gitformat-index(5).
namespace assertcat::git {
namespace {

using llvm::StringRef;
using llvm::support::endian::read16be;
using llvm::support::endian::read32be;
using llvm::support::endian::read64be;

constexpr uint64_t kMaxIndexBytes = uint64_t{256} << 20;
constexpr size_t kMaxPathBytes = 4096;
constexpr size_t kHeaderBytes = 12;

struct IndexFile {
  std::vector<std::string> paths;  // "" for an entry that replaces one of the shared index
  std::string shared_id;           // if it is split
  std::string deleted;             // a bitmap of the shared index's entries
};

// In a linked work tree or a submodule, .git is a file that names the folder.
std::string git_folder_of(const FileSystem& files, const std::string& top) {
  std::string folder = join_path(top, ".git");
  const ErrorOr<std::string> pointer = files.read(folder, kMaxPathBytes);
  if (!pointer) return folder;
  const StringRef named = StringRef(*pointer).split("gitdir:").second.trim();
  return named.starts_with("/") ? named.str() : join_path(top, named);
}

// Version 4 gives how many bytes of the path before to leave out, seven bits at a time.
size_t take_count(StringRef& rest) {
  size_t count = 0;
  while (!rest.empty() && count < kMaxPathBytes) {
    const auto byte = static_cast<uint8_t>(rest.front());
    rest = rest.drop_front();
    count = (count << 7) | (byte & 0x7F);
    if (byte < 0x80) break;
    ++count;
  }
  return count;
}

// None if it is damaged, or its hashes are not of this size.
std::optional<IndexFile> parse_index(StringRef bytes, size_t hash_bytes) {
  constexpr size_t kStatusBytes = 40;
  constexpr uint16_t kHasMoreFlags = 0x4000;
  constexpr size_t kLengthMask = 0xFFF;
  if (bytes.size() < kHeaderBytes + hash_bytes || !bytes.starts_with("DIRC")) return std::nullopt;
  const bool is_compressed = read32be(bytes.begin() + 4) >= 4;
  // A compressed entry of 64 bytes can stand for a path of 4,096.
  size_t room = 4 * bytes.size() + (size_t{8} << 20);
  IndexFile index;
  std::string path;
  StringRef rest = bytes.drop_front(kHeaderBytes).drop_back(hash_bytes);
  for (uint32_t left = read32be(bytes.begin() + 8); left > 0; --left) {
    size_t head = kStatusBytes + hash_bytes + 2;
    if (rest.size() <= head) return std::nullopt;
    const uint16_t flags = read16be(rest.begin() + head - 2);
    if ((flags & kHasMoreFlags) != 0) head += 2;
    rest = rest.substr(head);
    const size_t dropped = is_compressed ? take_count(rest) : path.size();
    if (dropped > path.size()) return std::nullopt;
    const StringRef ending = rest.split('\0').first;
    path.resize(path.size() - dropped);
    path += std::string_view(ending);
    const size_t size = head + ending.size() + 1;
    const size_t tail = (is_compressed ? size : llvm::alignTo(size, 8)) - head;
    if (tail > rest.size() || path.size() > room ||
        std::min(path.size(), kLengthMask) != (flags & kLengthMask))
      return std::nullopt;
    room -= path.size();
    rest = rest.drop_front(tail);
    index.paths.push_back(path);
  }
  // Each extension is a name, a size and its data.
  while (!rest.empty()) {
    if (rest.size() < 8 || read32be(rest.begin() + 4) > rest.size() - 8) return std::nullopt;
    const StringRef data = rest.substr(8, read32be(rest.begin() + 4));
    if (rest.starts_with("link")) {
      index.shared_id = llvm::toHex(data.take_front(hash_bytes), /*LowerCase=*/true);
      index.deleted = data.substr(hash_bytes).str();
    }
    rest = rest.drop_front(8 + data.size());
  }
  return index;
}

IndexFile read_index(const FileSystem& files, const std::string& path) {
  constexpr size_t kSha1Bytes = 20;
  constexpr size_t kSha256Bytes = 32;
  const ErrorOr<Resolved> real = resolve(files, path);
  if (!real) return {};
  const ErrorOr<std::string> bytes = files.read(real->path, kMaxIndexBytes);
  if (!bytes) return {};
  std::optional<IndexFile> index = parse_index(*bytes, kSha1Bytes);
  if (!index) index = parse_index(*bytes, kSha256Bytes);
  return std::move(index).value_or(IndexFile{});
}

// An EWAH bitmap is a list of words. A marker stands for a run of words whose bits are all alike,
// and tells how many plain words follow it.
void clear_marked(StringRef bitmap, std::vector<std::string>& paths) {
  if (bitmap.size() < 8) return;
  StringRef words = bitmap.substr(8, size_t{8} * read32be(bitmap.begin() + 4));
  size_t next = 0;
  const auto clear = [&](uint64_t word) {
    for (int bit = 0; bit < 64 && next < paths.size(); ++bit, ++next) {
      if ((word >> bit & 1) != 0) paths[next].clear();
    }
  };
  for (uint64_t plain_words = 0; words.size() >= 8; words = words.drop_front(8)) {
    const uint64_t word = read64be(words.begin());
    if (plain_words > 0) {
      --plain_words;
      clear(word);
      continue;
    }
    for (auto run = static_cast<uint32_t>(word >> 1); run > 0 && next < paths.size(); --run)
      clear((word & 1) != 0 ? UINT64_MAX : 0);
    plain_words = word >> 33;
  }
}

}  // namespace

TrackedPaths::TrackedPaths(const FileSystem& files, const std::string& top)
    : top_(join_path(top, "")) {
  const std::string folder = git_folder_of(files, top);
  IndexFile index = read_index(files, join_path(folder, "index"));
  paths_ = std::move(index.paths);
  if (!index.shared_id.empty()) {
    IndexFile shared = read_index(files, join_path(folder, "sharedindex." + index.shared_id));
    clear_marked(index.deleted, shared.paths);
    std::ranges::move(shared.paths, std::back_inserter(paths_));
  }
  if (!std::ranges::is_sorted(paths_)) std::ranges::sort(paths_);
}

bool TrackedPaths::has(std::string_view path) const {
  if (!path.starts_with(top_)) return false;
  const std::string below(path.substr(top_.size()));
  const auto inside = std::ranges::lower_bound(paths_, below + '/');
  return std::ranges::binary_search(paths_, below) ||
         (inside != paths_.end() && inside->starts_with(below + '/'));
}

}  // namespace assertcat::git

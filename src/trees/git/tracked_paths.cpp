#include "trees/git/tracked_paths.h"

#include <algorithm>
#include <optional>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include "trees/path.h"

namespace assertcat::git {
namespace {

using llvm::StringRef;
using llvm::support::endian::read16be;
using llvm::support::endian::read32be;

constexpr uint64_t kMaxIndexBytes = uint64_t{256} << 20;
constexpr size_t kMaxPathBytes = 4096;

// In a linked work tree or a submodule, .git is a file that names the folder.
std::string index_of(const FileSystem& files, const std::string& top) {
  std::string folder = join_path(top, ".git");
  if (const ErrorOr<std::string> pointer = files.read(folder, kMaxPathBytes)) {
    const StringRef named = StringRef(*pointer).split("gitdir:").second.trim();
    folder = named.starts_with("/") ? named.str() : join_path(top, named);
  }
  const ErrorOr<Resolved> real = resolve(files, join_path(folder, "index"));
  if (!real) return "";
  ErrorOr<std::string> bytes = files.read(real->path, kMaxIndexBytes);
  return bytes ? std::move(*bytes) : "";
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

// See gitformat-index(5). None if the entries do not have hashes of this size.
std::optional<std::vector<std::string>> paths_in(StringRef index, size_t hash_bytes) {
  constexpr size_t kHeaderBytes = 12;
  constexpr size_t kStatusBytes = 40;
  constexpr uint16_t kHasMoreFlags = 0x4000;
  constexpr size_t kLengthMask = 0xFFF;
  if (index.size() < kHeaderBytes || !index.starts_with("DIRC")) return std::nullopt;
  const bool is_compressed = read32be(index.begin() + 4) >= 4;
  std::vector<std::string> paths;
  std::string path;
  StringRef rest = index.drop_front(kHeaderBytes);
  for (uint32_t left = read32be(index.begin() + 8); left > 0; --left) {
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
    if (path.empty() || path.size() > kMaxPathBytes ||
        std::min(path.size(), kLengthMask) != (flags & kLengthMask))
      return std::nullopt;
    const size_t size = head + ending.size() + 1;
    rest = rest.substr((is_compressed ? size : llvm::alignTo(size, 8)) - head);
    paths.push_back(path);
  }
  return paths;
}

}  // namespace

TrackedPaths::TrackedPaths(const FileSystem& files, const std::string& top)
    : top_(join_path(top, "")) {
  constexpr size_t kSha1Bytes = 20;
  constexpr size_t kSha256Bytes = 32;
  const std::string index = index_of(files, top);
  auto paths = paths_in(index, kSha1Bytes);
  if (!paths) paths = paths_in(index, kSha256Bytes);
  if (paths && std::ranges::is_sorted(*paths)) paths_ = std::move(*paths);
}

bool TrackedPaths::has(std::string_view path) const {
  if (!path.starts_with(top_)) return false;
  const std::string below(path.substr(top_.size()));
  const auto inside = std::ranges::lower_bound(paths_, below + '/');
  return std::ranges::binary_search(paths_, below) ||
         (inside != paths_.end() && inside->starts_with(below + '/'));
}

}  // namespace assertcat::git

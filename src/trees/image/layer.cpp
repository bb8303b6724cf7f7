#include "trees/image/layer.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "support/error.h"
#include "trees/image/digest.h"

namespace assertcat::image {
namespace {

constexpr size_t kMaxIdleCursors = 4;

void count_entry(const TarHeader& header, Intake& intake) {
  if (++intake.entries > kMaxEntries) {
    throw PastLimit(fmt::format("the image has more entries than the limit of {}", kMaxEntries));
  }
  intake.path_bytes += header.path.size() + header.link.size();
  if (intake.path_bytes > kMaxBytesOfAllPaths) {
    throw PastLimit(fmt::format("the image's paths together are longer than the limit of {} MiB",
                                kMaxBytesOfAllPaths / kMiB));
  }
}

}  // namespace

Layer::Layer(Blob blob, const std::shared_ptr<Stream>& stream, Intake& intake)
    : blob_(std::move(blob)), spool_(intake.retention.make_spool()) {
  // A path promises the digest of the bytes as they are; a diff ID, that of the bare tar.
  const std::optional<std::string> promised = digest_in_path(blob_.path);
  const auto bare =
      promised ? nullptr : std::make_shared<Unpacker>(stream, Unpacker::Format::kOneFile);
  Hasher hasher(promised.value_or("sha256:"), intake.hashing);
  const auto hashed =
      observed(bare ? bare : stream, [&](std::string_view piece) { hasher.add(piece); });

  Unpacker tar(hashed);
  read_entries(tar, !tar.is_compressed() && !(bare && bare->is_compressed()), intake);
  spool_.finish();
  hashed->drain();
  digest_ = hasher.finish();
}

void Layer::verify(std::string_view diff_id) const {
  expect_digest(digest_, digest_in_path(blob_.path).value_or(std::string(diff_id)));
}

void Layer::read_entries(Unpacker& tar, bool is_plain, Intake& intake) {
  const uint64_t limit = max_expansion_of(blob_.size);
  uint64_t room = limit;  // a header tells of too much before any of it is decompressed
  while (const std::optional<TarHeader> header = tar.next_entry()) {
    count_entry(*header, intake);
    if (header->status.size > room) {
      throw PastLimit(fmt::format("with {} it expands to more than the limit of {} GiB",
                                  header->path, limit / kGiB));
    }
    room -= header->status.size;
    entries_.push_back({.path = llvm::StringRef(header->path).copy(names_),
                        .link = llvm::StringRef(header->link).copy(names_),
                        .status = header->status,
                        .number = static_cast<uint32_t>(entries_.size()),
                        .is_hard_link = header->is_hard_link});
    Entry& entry = entries_.back();
    if (entry.is_hard_link || entry.status.type != FileType::kRegular) continue;
    if (is_plain && blob_.range && header->offset) {
      entry.bytes = Entry::Bytes::kInBlob;
      entry.offset = *header->offset;
    } else {
      keep_bytes(entry, tar, intake.retention);
    }
  }
}

void Layer::keep_bytes(Entry& entry, Unpacker& tar, Retention& retention) {
  entry.offset = spool_.size();
  uint64_t wanted = std::min<uint64_t>(entry.status.size, FileSystem::kMaxHeadBytes);
  const std::string_view head = tar.read(wanted);
  spool_.append(head);
  if (wanted < entry.status.size) {
    if (retention.keeps(entry.path, head, entry.status.size,
                        blob_.reopen ? Rereadable::kYes : Rereadable::kNo)) {
      wanted = entry.status.size;
      for (std::string_view piece = tar.next(); !piece.empty(); piece = tar.next()) {
        spool_.append(piece);
      }
    } else {
      entry.bytes = Entry::Bytes::kHeadKept;
    }
  }
  // libarchive leaves out a hole at the end of a sparse file.
  while (spool_.size() < entry.offset + wanted) {
    spool_.append(std::string(std::min(entry.offset + wanted - spool_.size(), kMiB), '\0'));
  }
}

std::string Layer::read(const Entry& entry, uint64_t count) const {
  if (entry.bytes == Entry::Bytes::kInBlob) return blob_.range->part(entry.offset, count).read();
  if (entry.bytes == Entry::Bytes::kKept || count <= FileSystem::kMaxHeadBytes) {
    return spool_.read(entry.offset, count);
  }
  std::string bytes = read_again(entry);
  bytes.resize(count);
  return bytes;
}

std::optional<std::string> Layer::read_range(const Entry& entry, uint64_t offset,
                                             uint64_t count) const {
  if (entry.bytes == Entry::Bytes::kHeadKept) return std::nullopt;
  return entry.bytes == Entry::Bytes::kKept
             ? spool_.read(entry.offset + offset, count)
             : blob_.range->part(entry.offset + offset, count).read();
}

std::string Layer::read_again(const Entry& entry) const {
  if (!blob_.reopen) {
    throw Error(
        "its bytes were not kept, and a pipe cannot be read twice. Save the image to a file and "
        "give that to --image");
  }
  Cursor cursor = take_cursor(entry.number);
  std::optional<TarHeader> header;
  for (; cursor.next <= entry.number; ++cursor.next) {
    header = cursor.tar->next_entry();
    if (!header) break;
  }
  if (!header || header->path != entry.path || header->status.size != entry.status.size) {
    throw Error("the image changed while it was read");
  }
  std::string bytes = cursor.tar->read_all();

  const std::scoped_lock lock(cursors_mutex_);
  if (cursors_.size() == kMaxIdleCursors) cursors_.erase(cursors_.begin());
  cursors_.push_back(std::move(cursor));
  return bytes;
}

// Files are mostly asked for in the order of the layer, so a pass goes on from where it stopped.
Layer::Cursor Layer::take_cursor(uint32_t number) const {
  std::unique_lock lock(cursors_mutex_);
  const auto nearest = std::ranges::min_element(cursors_, {}, [&](const Cursor& cursor) {
    return cursor.next <= number ? number - cursor.next : UINT32_MAX;
  });
  if (nearest == cursors_.end() || nearest->next > number) {
    lock.unlock();
    return {std::make_unique<Unpacker>(blob_.reopen())};
  }
  Cursor cursor = std::move(*nearest);
  cursors_.erase(nearest);
  return cursor;
}

}  // namespace assertcat::image

// One layer, read once: its entries, and a way to the bytes of each.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <llvm/Support/Allocator.h>

#include "trees/image/retention.h"
#include "trees/image/unpacker.h"

namespace assertcat::image {

// A member of the archive that holds a layer.
struct Blob {
  std::string path;  // clean
  uint64_t size = 0;
  std::optional<FileRange> range;                   // where it lies as it is in a file
  std::function<std::shared_ptr<Stream>()> reopen;  // null where it came from a pipe
};

// What the layers of one archive share while they are read.
struct Intake {
  Retention retention;
  std::launch hashing = std::launch::deferred;
  std::atomic<size_t> entries = 0;
  std::atomic<uint64_t> path_bytes = 0;
};

class Layer {
 public:
  struct Entry {
    std::string_view path;  // as in TarHeader
    std::string_view link;
    FileStatus status;
    uint64_t offset = 0;  // in the blob, or else in the spool
    uint32_t number = 0;
    enum class Bytes : uint8_t { kInBlob, kKept, kHeadKept } bytes = Bytes::kKept;
    bool is_hard_link = false;
  };

  // Reads `stream`, the blob's bytes, to its end. Throws Error.
  Layer(Blob blob, const std::shared_ptr<Stream>& stream, Intake& intake);

  // Throws Error unless the bytes were those that the blob's path promises or, where it promises
  // nothing, that `diff_id` from the image's configuration does.
  void verify(std::string_view diff_id) const;

  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  // The first `count` bytes of a regular file that has so many. Any thread may call. Throws Error.
  [[nodiscard]] std::string read(const Entry& entry, uint64_t count) const;
  // Nothing if the file would have to be decompressed again.
  [[nodiscard]] std::optional<std::string> read_range(const Entry& entry, uint64_t offset,
                                                      uint64_t count) const;

 private:
  // A second pass over the blob, which stands before the entry `next`.
  struct Cursor {
    std::unique_ptr<Unpacker> tar;
    uint32_t next = 0;
  };

  void read_entries(Unpacker& tar, bool is_plain, Intake& intake);
  void keep_bytes(Entry& entry, Unpacker& tar, Retention& retention);
  [[nodiscard]] std::string read_again(const Entry& entry) const;
  [[nodiscard]] Cursor take_cursor(uint32_t number) const;

  Blob blob_;
  std::string digest_;
  llvm::BumpPtrAllocator names_;
  std::deque<Entry> entries_;
  Spool spool_;
  mutable std::mutex cursors_mutex_;
  mutable std::vector<Cursor> cursors_;
};

}  // namespace assertcat::image

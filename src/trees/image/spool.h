// Where bytes wait between the one pass over an image and the scan: in memory at first, then in a
// temporary file that has no name, and where there can be none, in memory but compressed.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trees/image/bounds.h"
#include "trees/image/stream.h"

namespace assertcat::image {

// The space that all layers of all images share. Any thread may call.
class Scratch {
 public:
  struct Block {
    std::string bytes;
    bool is_compressed = false;
    std::optional<uint64_t> file_offset;
  };

  // Makes its file in `folder`, once it holds `plain_bytes`.
  explicit Scratch(std::string folder, uint64_t plain_bytes = 32 * kMiB);

  [[nodiscard]] Block put(std::string_view bytes);
  void get(const Block& block, size_t from, size_t count, char* destination) const;
  [[nodiscard]] uint64_t memory_used() const { return memory_used_; }
  // Makes it, if that has not been tried.
  [[nodiscard]] bool has_file();

  static constexpr size_t kBlockBytes = 64 << 10;

 private:
  std::optional<uint64_t> write_to_file(std::string_view bytes);

  std::string folder_;
  uint64_t plain_bytes_;
  std::atomic<uint64_t> memory_used_ = 0;
  std::once_flag opened_;
  FileRange file_;
  std::atomic<uint64_t> file_size_ = 0;
};

// One thread appends; after that, any may read.
class Spool {
 public:
  explicit Spool(std::shared_ptr<Scratch> scratch) : scratch_(std::move(scratch)) {}

  [[nodiscard]] uint64_t size() const { return size_; }
  void append(std::string_view bytes);
  void finish();
  [[nodiscard]] std::string read(uint64_t offset, uint64_t count) const;

 private:
  std::shared_ptr<Scratch> scratch_;
  std::vector<Scratch::Block> blocks_;
  std::string filling_;
  uint64_t size_ = 0;
};

}  // namespace assertcat::image

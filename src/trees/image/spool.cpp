#include "trees/image/spool.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include <zstd.h>

#include "support/error.h"

namespace assertcat::image {
namespace {

constexpr uint64_t kMaxFileBytes = 16 * kGiB;

size_t checked(size_t zstd_result) {
  if (ZSTD_isError(zstd_result) != 0) throw Error(ZSTD_getErrorName(zstd_result));
  return zstd_result;
}

}  // namespace

Scratch::Scratch(std::string folder, uint64_t plain_bytes)
    : folder_(std::move(folder)), plain_bytes_(plain_bytes) {}

Scratch::Block Scratch::put(std::string_view bytes) {
  Block block;
  if (memory_used_ < plain_bytes_) {
    block.bytes = bytes;
  } else if (block.file_offset = write_to_file(bytes); !block.file_offset) {
    std::array<char, ZSTD_COMPRESSBOUND(kBlockBytes)> packed;
    block.bytes.assign(packed.data(), checked(ZSTD_compress(packed.data(), packed.size(),
                                                            bytes.data(), bytes.size(), 1)));
    block.is_compressed = true;
  }
  memory_used_ += block.bytes.size();
  return block;
}

bool Scratch::has_file() {
  std::call_once(opened_, [this] {
    std::string path = folder_ + "/assertcat-XXXXXX";
    file_.file = std::make_shared<Descriptor>(mkostemp(path.data(), O_CLOEXEC));
    if (*file_.file) unlink(path.c_str());
  });
  return static_cast<bool>(*file_.file);
}

std::optional<uint64_t> Scratch::write_to_file(std::string_view bytes) {
  if (!has_file()) return std::nullopt;
  const uint64_t offset = file_size_.fetch_add(bytes.size());
  if (offset > kMaxFileBytes ||
      pwrite(file_.file->get(), bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    return std::nullopt;
  }
  return offset;
}

void Scratch::get(const Block& block, size_t from, size_t count, char* destination) const {
  if (block.file_offset) {
    file_.part(*block.file_offset + from, count).read_into(destination);
  } else if (block.is_compressed) {
    std::array<char, kBlockBytes> plain;
    checked(ZSTD_decompress(plain.data(), plain.size(), block.bytes.data(), block.bytes.size()));
    std::copy_n(plain.data() + from, count, destination);
  } else {
    block.bytes.copy(destination, count, from);
  }
}

void Spool::append(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, Scratch::kBlockBytes - filling_.size());
    filling_ += part;
    bytes.remove_prefix(part.size());
    if (filling_.size() < Scratch::kBlockBytes) return;
    blocks_.push_back(scratch_->put(filling_));
    filling_.clear();
  }
}

void Spool::finish() {
  if (!filling_.empty()) blocks_.push_back(scratch_->put(filling_));
  std::string().swap(filling_);
}

std::string Spool::read(uint64_t offset, uint64_t count) const {
  std::string bytes(count, '\0');
  for (uint64_t filled = 0; filled < count;) {
    const size_t from = (offset + filled) % Scratch::kBlockBytes;
    const size_t part = std::min(count - filled, Scratch::kBlockBytes - from);
    scratch_->get(blocks_[(offset + filled) / Scratch::kBlockBytes], from, part, &bytes[filled]);
    filled += part;
  }
  return bytes;
}

}  // namespace assertcat::image

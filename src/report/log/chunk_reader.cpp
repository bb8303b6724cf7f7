#include "report/log/chunk_reader.h"

#include <fcntl.h>

#include <cstring>

#include <fmt/core.h>
#include <llvm/Support/Errno.h>

#include "source/source_text.h"
#include "support/error.h"

namespace assertcat::report {
namespace {

// What each thread holds at a time. More is no faster.
constexpr size_t kChunkBytes = size_t{256} << 10;

// With std::count, the benchmark's 1 GB report takes 20% longer.
uint64_t count_lines(std::string_view text) {
  uint64_t count = 0;
  for (size_t at = 0; (at = text.find('\n', at)) != text.npos; ++at) ++count;
  return count;
}

void reject_other_formats(std::string_view head, const std::string& name) {
  if (looks_like_utf16(head)) {
    throw Error(fmt::format("{} is UTF-16; a log must be UTF-8", name));
  }
  if (head.starts_with("\x1F\x8B") || head.starts_with("\x28\xB5\x2F\xFD")) {
    throw Error(
        fmt::format("{} is compressed; unpack it, or pipe it to `assertcat report -`", name));
  }
}

[[noreturn]] void fail_to_read(const std::string& path) {
  throw Error(fmt::format("cannot read {}: {}", log_name(path), llvm::sys::StrError()));
}

}  // namespace

std::string log_name(const std::string& path) {
  return path == kStandardInput ? "standard input" : path;
}

bool ChunkReader::next(std::string& buffer, Chunk& chunk) {
  const std::scoped_lock lock(mutex_);
  try {
    if (!file_ && carried_.empty()) {
      if (opened_ == paths_.size()) return false;
      open_log();
    }
    read_chunk(buffer, chunk);
    if (chunk.start.line == 1) reject_other_formats(chunk.text, log_name(paths_[position_.log]));
    return true;
  } catch (const Error&) {
    // The other threads stop too, so the error is always that of the first bad log.
    opened_ = paths_.size();
    file_ = Descriptor();
    carried_.clear();
    throw;
  }
}

void ChunkReader::open_log() {
  position_ = {.log = opened_++};
  const std::string& path = paths_[position_.log];
  file_ = Descriptor(path == kStandardInput ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file_) fail_to_read(path);
}

size_t ChunkReader::fill(std::string& buffer, size_t offset) {
  while (file_ && offset < buffer.size()) {
    const ssize_t count = llvm::sys::RetryAfterSignal(-1, read, file_.get(), buffer.data() + offset,
                                                      buffer.size() - offset);
    if (count < 0) fail_to_read(paths_[position_.log]);
    if (count == 0) file_ = Descriptor();
    offset += count;
  }
  return offset;
}

void ChunkReader::skip_rest_of_line() {
  std::string block(kChunkBytes, '\0');
  while (file_) {
    const std::string_view text(block.data(), fill(block, 0));
    if (const size_t end = text.find('\n'); end != text.npos) {
      carried_ = text.substr(end + 1);
      return;
    }
  }
}

void ChunkReader::read_chunk(std::string& buffer, Chunk& chunk) {
  // Memory that a long line needed goes back, or every thread would keep that much.
  if (buffer.size() > 2 * kChunkBytes) std::string().swap(buffer);
  buffer.resize(std::max(buffer.size(), carried_.size() + kChunkBytes));
  size_t size = carried_.copy(buffer.data(), carried_.size());
  carried_.clear();
  size_t last_break = std::string_view::npos;
  while (true) {
    size = fill(buffer, size);
    last_break = std::string_view(buffer.data(), size).rfind('\n');
    if (last_break != std::string_view::npos || !file_ || size > kMaxLineBytes) break;
    buffer.reserve(kMaxLineBytes + 1);
    buffer.resize(std::min(2 * size, kMaxLineBytes + 1));
  }
  chunk = {.start = position_, .text = {buffer.data(), size}};
  if (last_break == std::string_view::npos && size > kMaxLineBytes) {
    chunk.is_overlong = true;
    skip_rest_of_line();
    ++position_.line;
    return;
  }
  if (file_) {
    carried_ = chunk.text.substr(last_break + 1);
    chunk.text = chunk.text.substr(0, last_break + 1);
  }
  position_.line += count_lines(chunk.text);
}

}  // namespace assertcat::report

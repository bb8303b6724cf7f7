#include "trees/image/stream.h"

#include <fcntl.h>

#include <algorithm>

#include <llvm/Support/Errno.h>

#include "support/error.h"

namespace assertcat::image {
namespace {

// Small enough to stay in the processor's cache between the stages.
constexpr uint64_t kPieceBytes = 128 << 10;

class RangeStream : public Stream {
 public:
  explicit RangeStream(FileRange range) : rest_(std::move(range)) {}

  std::string_view next() override {
    piece_.resize(std::min(kPieceBytes, rest_.size));
    rest_.part(0, piece_.size()).read_into(piece_.data());
    skip(piece_.size());
    return piece_;
  }

  uint64_t skip(uint64_t count) override {
    count = std::min(count, rest_.size);
    rest_ = rest_.part(count, rest_.size - count);
    return count;
  }

 private:
  FileRange rest_;
  std::string piece_;
};

class PipeStream : public Stream {
 public:
  explicit PipeStream(std::shared_ptr<const Descriptor> pipe) : pipe_(std::move(pipe)) {
    fcntl(pipe_->get(), F_SETPIPE_SZ, 1 << 20);  // lets the writer run ahead, where allowed
  }

  std::string_view next() override {
    const ssize_t got =
        llvm::sys::RetryAfterSignal(-1, ::read, pipe_->get(), piece_.data(), piece_.size());
    if (got < 0) throw Error(llvm::sys::StrError());
    return {piece_.data(), static_cast<size_t>(got)};
  }

 private:
  std::shared_ptr<const Descriptor> pipe_;
  std::string piece_ = std::string(kPieceBytes, '\0');
};

class BytesStream : public Stream {
 public:
  explicit BytesStream(std::string_view bytes) : rest_(bytes) {}

  std::string_view next() override {
    const std::string_view piece = rest_.substr(0, kPieceBytes);
    rest_.remove_prefix(piece.size());
    return piece;
  }

 private:
  std::string_view rest_;
};

class ObservedStream : public Stream {
 public:
  ObservedStream(std::shared_ptr<Stream> source, std::function<void(std::string_view)> observe)
      : source_(std::move(source)), observe_(std::move(observe)) {}

  std::string_view next() override {
    const std::string_view piece = source_->next();
    observe_(piece);
    return piece;
  }

 private:
  std::shared_ptr<Stream> source_;
  std::function<void(std::string_view)> observe_;
};

}  // namespace

void Stream::drain() {
  while (!next().empty()) {
  }
}

std::string Stream::read_all() {
  std::string bytes;
  for (std::string_view piece = next(); !piece.empty(); piece = next()) bytes += piece;
  return bytes;
}

void FileRange::read_into(char* destination) const {
  for (uint64_t filled = 0; filled < size;) {
    const ssize_t got = llvm::sys::RetryAfterSignal(-1, ::pread, file->get(), destination + filled,
                                                    size - filled, offset + filled);
    if (got < 0) throw Error(llvm::sys::StrError());
    if (got == 0) throw Error("the file became shorter while it was read");
    filled += got;
  }
}

std::string FileRange::read() const {
  std::string bytes(size, '\0');
  read_into(bytes.data());
  return bytes;
}

std::shared_ptr<Stream> stream_of_range(FileRange range) {
  return std::make_shared<RangeStream>(std::move(range));
}

std::shared_ptr<Stream> stream_of_pipe(std::shared_ptr<const Descriptor> pipe) {
  return std::make_shared<PipeStream>(std::move(pipe));
}

std::shared_ptr<Stream> stream_of_bytes(std::string_view bytes) {
  return std::make_shared<BytesStream>(bytes);
}

std::shared_ptr<Stream> observed(std::shared_ptr<Stream> source,
                                 std::function<void(std::string_view)> observe) {
  return std::make_shared<ObservedStream>(std::move(source), std::move(observe));
}

}  // namespace assertcat::image

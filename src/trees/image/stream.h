// Bytes that pass once, a piece at a time, so that no layer is ever held whole.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "trees/descriptor.h"

namespace assertcat::image {

class Stream {
 public:
  virtual ~Stream() = default;

  // Empty at the end, and valid until the next call. Throws Error.
  virtual std::string_view next() = 0;
  // Passes over up to `count` bytes where that is cheaper than reading them; gives how many.
  virtual uint64_t skip(uint64_t /*count*/) { return 0; }

  void drain();
  [[nodiscard]] std::string read_all();
};

// A part of an open regular file. Any thread may read it.
struct FileRange {
  std::shared_ptr<const Descriptor> file;
  uint64_t offset = 0;
  uint64_t size = 0;

  [[nodiscard]] FileRange part(uint64_t from, uint64_t count) const {
    return {file, offset + from, count};
  }
  // Throws Error, also if the file ends early.
  void read_into(char* destination) const;
  [[nodiscard]] std::string read() const;
};

[[nodiscard]] std::shared_ptr<Stream> stream_of_range(FileRange range);
[[nodiscard]] std::shared_ptr<Stream> stream_of_pipe(std::shared_ptr<const Descriptor> pipe);
// The bytes must outlive the stream.
[[nodiscard]] std::shared_ptr<Stream> stream_of_bytes(std::string_view bytes);

// Shows each piece to `observe` as it passes.
[[nodiscard]] std::shared_ptr<Stream> observed(std::shared_ptr<Stream> source,
                                               std::function<void(std::string_view)> observe);

}  // namespace assertcat::image

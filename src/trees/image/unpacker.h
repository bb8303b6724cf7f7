// libarchive, over a Stream. It undoes gzip and zstd, which it knows by their first bytes.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "trees/file_system.h"
#include "trees/image/stream.h"

struct archive;

namespace assertcat::image {

// Absolute, with no "." or ".." in it: no name in an archive can leave the root.
[[nodiscard]] std::string clean_path(std::string_view name);

struct TarHeader {
  std::string path;  // clean
  std::string link;  // a symbolic link's target as written, or a hard link's clean path
  FileStatus status;
  bool is_hard_link = false;
  // Where its bytes lie in the uncompressed archive. A sparse file's lie nowhere in one piece.
  std::optional<uint64_t> offset;
};

// As a Stream it gives the bytes of the current entry. Once it has thrown Error, it always does.
class Unpacker : public Stream {
 public:
  enum class Format { kTar, kOneFile };

  explicit Unpacker(std::shared_ptr<Stream> source, Format format = Format::kTar);
  Unpacker(const Unpacker&) = delete;

  [[nodiscard]] bool is_compressed() const;
  std::optional<TarHeader> next_entry();

  // Fewer than `count` bytes only at the entry's end.
  std::string_view read(size_t count);
  std::string_view next() override;

 private:
  template <class Result, class Call>
  static Result call_from_c(void* self, Call call);
  [[noreturn]] void fail();

  std::shared_ptr<Stream> source_;
  std::exception_ptr failure_;
  std::string piece_;
  bool in_entry_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace assertcat::image

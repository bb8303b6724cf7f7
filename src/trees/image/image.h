// Reads a saved container image as a tree of files, without unpacking it. docs/images.md has the
// formats and the limits.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/image_config.h"
#include "support/progress.h"
#include "trees/file_system.h"

namespace assertcat::image {

class Scratch;

struct Request {
  std::string file;      // on the host: an archive, an OCI layout folder, or "-"
  std::string name;      // which of several images
  std::string platform;  // which of several platforms
};

// Splits FILE:NAME. Both may hold colons, so FILE is the longest part that exists.
[[nodiscard]] Request parse_request(const std::string& argument);

struct Image {
  std::unique_ptr<FileSystem> files;
  ImageConfig config;
};

// Which bytes to keep of layers that cannot be read in place. Each file's head always is.
enum class Keep {
  kLikelyFiles,
  kOnlyFromPipe,  // the slow way: every file is read again
  kHeads,         // enough for a walk
};

// Whether a file is among the likely ones, by its path, its first bytes and its size.
using Forecast = bool (*)(std::string_view path, std::string_view head, uint64_t size);

// The images that one reader opens share one allowance of memory.
class Reader {
 public:
  Reader(std::string temporary_folder, Keep keep, Forecast forecast, unsigned jobs,
         Progress& progress);

  // Has checked every layer against its digest when it returns. Throws Error.
  [[nodiscard]] Image open(const Request& request) const;

 private:
  std::shared_ptr<Scratch> scratch_;
  Keep keep_;
  Forecast forecast_;
  unsigned jobs_;
  Progress& progress_;
};

}  // namespace assertcat::image

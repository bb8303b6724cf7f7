// Cuts logs into runs of whole lines, so that threads can share one file or one pipe.
#pragma once

#include <compare>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "trees/descriptor.h"

namespace assertcat::report {

inline constexpr size_t kMaxLineBytes = size_t{16} << 20;
inline constexpr std::string_view kStandardInput = "-";

// Orders all lines of all logs, whichever thread reads them.
struct Position {
  size_t log = 0;
  uint64_t line = 1;

  auto operator<=>(const Position&) const = default;
};

struct Chunk {
  Position start;
  std::string_view text;
  bool is_overlong = false;  // then `text` is only the beginning of one line
};

class ChunkReader {
 public:
  explicit ChunkReader(std::span<const std::string> paths) : paths_(paths) {}

  // Any thread may call, each with its own `buffer`, into which the chunk points. Gives false at
  // the end. Throws Error for a log that cannot be read or is not UTF-8 text.
  [[nodiscard]] bool next(std::string& buffer, Chunk& chunk);

 private:
  void open_log();
  // Fills `buffer` from `offset` to its end, or else ends the log. Gives the end of the bytes.
  size_t fill(std::string& buffer, size_t offset);
  void skip_rest_of_line();
  void read_chunk(std::string& buffer, Chunk& chunk);

  std::span<const std::string> paths_;
  std::mutex mutex_;
  size_t opened_ = 0;
  Descriptor file_;
  Position position_;
  std::string carried_;  // read already, after the last line that was handed out
};

// The path, or "standard input".
[[nodiscard]] std::string log_name(const std::string& path);

}  // namespace assertcat::report

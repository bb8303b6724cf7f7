// What a command, or a service in all its starts, printed to stdout and stderr.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "run/engine/backend.h"

namespace assertcat::run {

// A longer line is broken into pieces in the history.
inline constexpr size_t kMaxPieceBytes = 4096;

// Of a flood it keeps the start and the end. Everything throws Error.
class Output {
 public:
  // Whole lines, or the piece of one.
  struct Block {
    Seconds time = 0;
    ProcessId process = 0;
    std::string text;
    bool continues_line = false;
  };

  // What the cap left out, between the start and the end.
  struct Gap {
    Seconds time = 0;
    ProcessId process = 0;
    uint64_t lines = 0;
    uint64_t bytes = 0;

    [[nodiscard]] std::string text() const;
  };

  // About `cap` bytes are kept at either end. The start goes to the file as it comes.
  Output(std::string path, size_t cap) : path_(std::move(path)), cap_(cap) {}

  void print(ProcessId id, Seconds time, std::string_view text);
  // For the last line of a process, if it has no line break.
  void end_line();
  // Adds the end to the file.
  void finish();

  // At most a dozen.
  [[nodiscard]] std::string last_lines() const;
  // As the cap counts it.
  [[nodiscard]] size_t size() const { return start_size_ + end_size_; }
  [[nodiscard]] const std::deque<Block>& start() const { return start_; }
  [[nodiscard]] const Gap& gap() const { return gap_; }
  [[nodiscard]] const std::deque<Block>& end() const { return end_; }

 private:
  void keep(size_t bytes);
  void write_new_start();

  std::string path_;
  size_t cap_;
  Block open_;  // not kept yet
  std::deque<Block> start_;
  Gap gap_;
  std::deque<Block> end_;
  size_t start_size_ = 0;
  size_t end_size_ = 0;
  size_t written_ = 0;  // blocks of the start
};

}  // namespace assertcat::run

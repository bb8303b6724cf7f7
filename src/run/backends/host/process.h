// A command or service with everything that it starts.
//
// Each runs under a supervisor: a small copy of this program that adopts its orphans, so that a
// daemon stays within reach, and that kills them all once its line to us closes, however we ended.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

#include "trees/descriptor.h"

namespace assertcat::run {

class Process {
 public:
  // The caller has one thread. It starts in `folder`, and `output` becomes stdout and stderr. A
  // program that cannot be executed says so there and exits 127. Throws Error.
  Process(std::span<const std::string> arguments, std::span<const std::string> environment,
          const std::string& folder, const Descriptor& output);
  Process(const Process&) = delete;
  // Kills what is left, and waits for it.
  ~Process();

  // Readable when next_status() would not wait.
  [[nodiscard]] const Descriptor& line() const { return line_; }
  // Wait statuses: that of the process that we started, then that of the last one to end if it was
  // another. Nothing once they are all gone.
  [[nodiscard]] std::optional<int> next_status() const;

  void pause() const;
  void resume() const;
  void kill() const;

 private:
  pid_t supervisor_ = -1;
  Descriptor line_;
};

}  // namespace assertcat::run

// A command or service with everything that it starts.
//
// Each runs under a supervisor: a small copy of this program that adopts its orphans, so that a
// daemon stays within reach, and that kills them all once its line to us closes, however we ended.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <variant>

#include "trees/descriptor.h"

namespace assertcat::run {

class Process {
 public:
  // The caller has one thread. It starts in `folder`, and `output` becomes stdout and stderr. A
  // program that cannot be executed says so there and exits 127. With an `own_folder`, it runs
  // under a WriteGuard. Throws Error.
  Process(std::span<const std::string> arguments, std::span<const std::string> environment,
          const std::string& folder, const Descriptor& output, const std::string& own_folder);
  Process(const Process&) = delete;
  // Kills what is left, and waits for it.
  ~Process();

  // A wait status, or the shared file that the guard kept from being changed.
  using News = std::variant<int, std::string>;

  // Readable when next_news() would not wait.
  [[nodiscard]] const Descriptor& line() const { return line_; }
  // The statuses are that of the process that we started, then that of the last one to end if it
  // was another. Nothing once they are all gone.
  [[nodiscard]] std::optional<News> next_news() const;

  void pause() const;
  void resume() const;
  void kill() const;

 private:
  pid_t supervisor_ = -1;
  Descriptor line_;
};

}  // namespace assertcat::run

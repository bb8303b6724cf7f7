// The timelines run in a child process, the controller, in a session of its own. It takes the end
// of its line to the user's process as the order to stop, so Ctrl-C and a kill -9 of that one end
// the same way: every process is killed, every record is kept, and the folder is completed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "run/backends/host/interrupts.h"
#include "support/progress.h"

namespace assertcat::run {

// The process that the user started, as the controller sees it.
class Runner {
 public:
  Runner(const Descriptor& line, const Descriptor& signals) : line_(line), signals_(signals) {}

  // The run is to end once any of these is readable.
  [[nodiscard]] std::vector<int> interrupts() const { return {line_.get(), signals_.get()}; }
  [[nodiscard]] bool is_interrupted() const;
  void show_progress(const std::string& text) const;

 private:
  const Descriptor& line_;
  const Descriptor& signals_;
};

// Calls `work` in a controller, which has one thread and is a subreaper. Gives what it returns, or
// nothing if the controller was killed. `work` must not throw. Throws Error.
[[nodiscard]] std::optional<std::string> run_in_controller(
    llvm::function_ref<std::string(const Runner&)> work, Interrupts& interrupts,
    Progress& progress);

}  // namespace assertcat::run

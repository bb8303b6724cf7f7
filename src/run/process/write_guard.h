// Timelines that run side by side share this machine's files. The guard holds up the first call
// that would change one outside the timeline's folder, reach a server through one, or look for
// processes by name, before it has any effect. So the timeline can be run again alone, as if
// nothing had happened.
#pragma once

#include <optional>
#include <string>

#include "trees/descriptor.h"

namespace assertcat::run {

class WriteGuard {
 public:
  // For this process, which must write no more files, and all that it starts. It needs the
  // privileges that making a namespace gave. Throws Error.
  explicit WriteGuard(std::string own_folder);

  // Readable when a call waits for check_call().
  [[nodiscard]] const Descriptor& descriptor() const { return calls_; }
  // Lets the call go on, or else gives the path that it would change. That call never returns.
  [[nodiscard]] std::optional<std::string> check_call() const;

 private:
  std::string own_folder_;
  Descriptor calls_;
};

// While a call waits for the guard, a signal can fail it that otherwise could not.
[[nodiscard]] bool shows_interrupted_call(std::string_view output);

// Throws Error unless a guard works here. It takes a process of its own, as from why_not().
void try_write_guard();

}  // namespace assertcat::run

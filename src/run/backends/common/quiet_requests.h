// How the program behind ANTITHESIS_STOP_FAULTS reaches the run: a Unix socket with an abstract
// name, which has no limit on the folder's path and leaves no file behind.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/plan/settings.h"
#include "trees/descriptor.h"

namespace assertcat::run {

[[nodiscard]] std::optional<Seconds> quiet_length(std::string_view text);
// Throws Error if there is none.
void require_quiet_length(std::string_view text);

// Returns once the faults have ended. Throws Error if `seconds` is no number of seconds, or the run
// is over.
void request_quiet(const std::string& address, const std::string& seconds);

class QuietRequests {
 public:
  // Writes the executable `program`, which calls request_quiet() with our address, and removes it
  // in the end.
  explicit QuietRequests(std::string program);
  ~QuietRequests();

  [[nodiscard]] const std::string& program() const { return program_; }

  // The descriptors that become readable when take() has something to do.
  [[nodiscard]] std::vector<int> descriptors() const;
  // The lengths that were asked for since the last call. Never waits.
  [[nodiscard]] std::vector<Seconds> take();
  // Lets their callers go on.
  void confirm();

 private:
  std::string program_;
  Descriptor listener_;
  std::vector<Descriptor> connected_;
  std::vector<Descriptor> unconfirmed_;
};

}  // namespace assertcat::run

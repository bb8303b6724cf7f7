#pragma once

#include <csignal>
#include <map>

#include "trees/descriptor.h"

namespace assertcat::run {

// While it lives, Ctrl-C, SIGTERM and SIGHUP make a descriptor readable instead of ending the
// program. Only the main thread may use it.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  ~Interrupts();

  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }
  // The first signal that has come so far, or 0.
  int signal_number();

 private:
  std::map<int, struct sigaction> earlier_actions_;
  sigset_t earlier_mask_{};
  Descriptor descriptor_;
  int first_ = 0;
};

}  // namespace assertcat::run

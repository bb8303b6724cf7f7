#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>
#include <system_error>

#include "support/error.h"

namespace assertcat {

[[nodiscard]] Error cannot_start_thread(std::error_code cause);

// Joins when it is destroyed. std::jthread cannot size its stack, and llvm::thread aborts where
// the system has no thread to give.
class Thread {
 public:
  // Throws Error. `work` must not throw.
  Thread(size_t stack_bytes, std::function<void()> work);
  Thread(const Thread&) = delete;
  ~Thread() { pthread_join(handle_, nullptr); }

 private:
  std::function<void()> work_;
  pthread_t handle_{};
};

}  // namespace assertcat

#pragma once

#include <cstddef>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat {

class Progress;

// Spreads independent items over threads. Store results by item number, so that timing cannot
// change the output.
class Workers {
 public:
  // Zero jobs means one for each core that this process may use.
  explicit Workers(unsigned jobs = 1, Progress* progress = nullptr);

  [[nodiscard]] unsigned jobs() const { return jobs_; }

  // Calls `work(item, worker)` for each item below `count`; `worker` is below jobs() and indexes
  // per-thread state. The first exception ends the loop and is thrown again here.
  void for_each(std::string_view label, size_t count,
                llvm::function_ref<void(size_t item, unsigned worker)> work) const;

 private:
  unsigned jobs_;
  Progress* progress_;
};

// Runs `work` to its end on a thread whose stack has room for deep recursion, whatever `ulimit`
// says. What it throws is thrown again here.
void run_on_deep_stack(llvm::function_ref<void()> work);

}  // namespace assertcat

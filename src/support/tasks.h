#pragma once

#include <initializer_list>

#include "support/workers.h"

namespace assertcat {

// Runs independent tasks side by side, or on one thread in their order. The loops inside them share
// one set of threads, which even a single task gains from.
inline void run_tasks(const Workers& workers,
                      std::initializer_list<llvm::function_ref<void()>> tasks) {
  workers.for_each("", tasks.size(), [&](size_t item, unsigned) { tasks.begin()[item](); });
}

}  // namespace assertcat

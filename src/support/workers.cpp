#include "support/workers.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <future>
#include <mutex>

#include <llvm/Support/Threading.h>

#include "support/progress.h"
#include "support/thread.h"

namespace assertcat {
namespace {

// As much as the main thread, which works too, usually has.
constexpr size_t kStackBytes = size_t{8} << 20;

}  // namespace

Workers::Workers(unsigned jobs, Progress* progress)
    : jobs_(llvm::hardware_concurrency(jobs).compute_thread_count()), progress_(progress) {}

void Workers::for_each(std::string_view label, size_t count,
                       llvm::function_ref<void(size_t, unsigned)> work) const {
  if (progress_ != nullptr && count > 0) progress_->start(std::string(label), count);
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto fail = [&] {
    std::call_once(failed, [&] { failure = std::current_exception(); });
    next = count;
  };
  const auto drain = [&](unsigned worker) {
    try {
      for (size_t item = next++; item < count; item = next++) {
        work(item, worker);
        if (progress_ != nullptr) progress_->advance();
      }
    } catch (...) {
      fail();
    }
  };
  std::deque<Thread> threads;
  try {
    for (unsigned worker = 1; worker < std::min<size_t>(jobs_, count); ++worker) {
      threads.emplace_back(kStackBytes, [&drain, worker] { drain(worker); });
    }
  } catch (const Error&) {
    fail();
  }
  drain(0);
  threads.clear();
  if (failure) std::rethrow_exception(failure);
}

void run_on_deep_stack(llvm::function_ref<void()> work) {
  constexpr size_t kDeepStackBytes = size_t{256} << 20;
  std::packaged_task<void()> task(work);
  {
    const Thread thread(kDeepStackBytes, std::ref(task));
  }
  task.get_future().get();
}

}  // namespace assertcat

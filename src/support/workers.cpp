#include "support/workers.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include "support/progress.h"

namespace assertcat {
namespace {

// As much as the main thread, which works too, usually has.
constexpr std::optional<unsigned> kStackBytes = 8U << 20;

}  // namespace

Workers::Workers(unsigned jobs, Progress* progress)
    : jobs_(llvm::hardware_concurrency(jobs).compute_thread_count()), progress_(progress) {}

void Workers::for_each(std::string_view label, size_t count,
                       llvm::function_ref<void(size_t, unsigned)> work) const {
  if (progress_ != nullptr && count > 0) progress_->start(std::string(label), count);
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto drain = [&](unsigned worker) {
    try {
      for (size_t item = next++; item < count; item = next++) {
        work(item, worker);
        if (progress_ != nullptr) progress_->advance();
      }
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
      next = count;
    }
  };
  std::vector<llvm::thread> threads;
  for (unsigned worker = 1; worker < std::min<size_t>(jobs_, count); ++worker) {
    threads.emplace_back(kStackBytes, drain, worker);
  }
  drain(0);
  for (llvm::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

void run_on_deep_stack(llvm::function_ref<void()> work) {
  constexpr std::optional<unsigned> kDeepStackBytes = 256U << 20;
  std::packaged_task<void()> task(work);
  llvm::thread(kDeepStackBytes, std::ref(task)).join();
  task.get_future().get();
}

}  // namespace assertcat

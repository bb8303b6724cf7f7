// Loops may nest. The outermost owns a team of threads, which serves every loop inside it too, so
// `-j` bounds them all and no thread outlives the work, as fork() and unshare() need.
#include "support/workers.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/Threading.h>

#include "support/progress.h"
#include "support/thread.h"

namespace assertcat {
namespace {

// As much as the main thread, which works too, usually has.
constexpr size_t kStackBytes = size_t{8} << 20;

class Team;

struct Loop {
  Team& team;
  Loop* outer;
  llvm::function_ref<void(size_t, unsigned)> work;
  size_t count;
  unsigned jobs;
  std::string_view label;
  Progress* progress;

  std::atomic<size_t> next = 0;
  std::atomic<unsigned> open_inside = 0;  // loops that its items have opened
  // The rest is under the team's lock.
  unsigned workers = 1;  // that have joined it, with its caller
  unsigned helpers = 0;  // that are still in it, without its caller
  size_t failed_item = SIZE_MAX;
  std::exception_ptr failure;

  [[nodiscard]] bool needs_help() const { return next < count && workers < jobs; }
  [[nodiscard]] bool lies_in(const Loop* other) const {
    const Loop* loop = outer;
    while (loop != nullptr && loop != other) loop = loop->outer;
    return loop == other;
  }
};

// The one whose item this thread is working on.
thread_local Loop* current_loop = nullptr;

class Team {
 public:
  ~Team() {
    {
      const std::scoped_lock lock(mutex_);
      is_over_ = true;
    }
    changed_.notify_all();
    threads_.clear();
  }

  void run(Loop& loop) {
    if (loop.progress != nullptr) {
      loop.progress->start(std::string(loop.label), loop.count);
      shown_ = &loop;
    }
    const auto free_line = llvm::make_scope_exit([&] {
      const Loop* own = &loop;
      shown_.compare_exchange_strong(own, nullptr);
    });
    if (loop.jobs == 1 || loop.count == 1) return drain(loop, 0);
    open(loop);
    drain(loop, 0);
    std::unique_lock lock(mutex_);
    std::erase(open_, &loop);
    if (loop.outer != nullptr) --loop.outer->open_inside;
    // Other work could be long, or need a lock that this caller holds.
    while (loop.helpers > 0) {
      if (!help(&loop, lock)) changed_.wait(lock);
    }
  }

 private:
  void open(Loop& loop) {
    {
      const std::scoped_lock lock(mutex_);
      while (threads_.size() + 1 < loop.jobs && threads_.size() - busy_ + 1 < loop.count) {
        threads_.emplace_back(kStackBytes, [this] { serve(); });
      }
      open_.push_back(&loop);
      if (loop.outer != nullptr) ++loop.outer->open_inside;
    }
    changed_.notify_all();
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!is_over_) {
      ++busy_;
      const bool has_helped = help(nullptr, lock);
      --busy_;
      if (!has_helped) changed_.wait(lock);
    }
  }

  // Works on the oldest loop inside `outer` that has items left. False if there is none.
  bool help(const Loop* outer, std::unique_lock<std::mutex>& lock) {
    const auto found = std::ranges::find_if(
        open_, [&](const Loop* loop) { return loop->needs_help() && loop->lies_in(outer); });
    if (found == open_.end()) return false;
    Loop& loop = **found;
    const unsigned worker = loop.workers++;
    ++loop.helpers;
    lock.unlock();
    drain(loop, worker);
    lock.lock();
    if (--loop.helpers == 0) changed_.notify_all();
    return true;
  }

  // The newest loop has the line. When that ends, one that is still running takes it back.
  void show_progress(const Loop& loop, size_t item) {
    const Loop* shown = shown_;
    if (shown == &loop) {
      loop.progress->advance();
    } else if (shown == nullptr && shown_.compare_exchange_strong(shown, &loop)) {
      loop.progress->start(std::string(loop.label), loop.count);
      loop.progress->advance(item + 1);
    }
  }

  // Items are taken in order, so the first that fails is the one that would on a single thread.
  void drain(Loop& loop, unsigned worker) {
    const llvm::SaveAndRestore<Loop*> inside(current_loop, &loop);
    for (size_t item = loop.next++; item < loop.count; item = loop.next++) {
      try {
        loop.work(item, worker);
        if (loop.progress != nullptr) show_progress(loop, item);
      } catch (...) {
        loop.next = loop.count;
        const std::scoped_lock lock(mutex_);
        if (item < loop.failed_item) loop.failure = std::current_exception();
        loop.failed_item = std::min(item, loop.failed_item);
      }
      // An item that has begun comes before a new one, which can then run beside its serial end.
      if (loop.open_inside > 0) {
        std::unique_lock lock(mutex_);
        help(&loop, lock);
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> open_;
  size_t busy_ = 0;  // of `threads_`
  bool is_over_ = false;
  std::atomic<const Loop*> shown_ = nullptr;  // by the progress line
  std::list<Thread> threads_;
};

}  // namespace

Workers::Workers(unsigned jobs, Progress* progress)
    : jobs_(llvm::hardware_concurrency(jobs).compute_thread_count()), progress_(progress) {}

void Workers::for_each(std::string_view label, size_t count,
                       llvm::function_ref<void(size_t, unsigned)> work) const {
  if (count == 0) return;
  std::optional<Team> own;
  Loop loop{.team = current_loop != nullptr ? current_loop->team : own.emplace(),
            .outer = current_loop,
            .work = work,
            .count = count,
            .jobs = jobs_,
            .label = label,
            .progress = label.empty() ? nullptr : progress_};
  loop.team.run(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void run_on_deep_stack(llvm::function_ref<void()> work) {
  constexpr size_t kDeepStackBytes = size_t{256} << 20;
  std::packaged_task<void()> task([work, loop = current_loop] {
    current_loop = loop;
    work();
  });
  {
    const Thread thread(kDeepStackBytes, std::ref(task));
  }
  task.get_future().get();
}

}  // namespace assertcat

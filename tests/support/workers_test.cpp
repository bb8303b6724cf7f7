#include "support/workers.h"

#include <atomic>
#include <latch>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "support/tasks.h"

namespace assertcat {
namespace {

TEST(Workers, NestedLoopsDoEachItemOnceOnNoMoreThreadsThanJobs) {
  constexpr size_t kCount = 12;
  const Workers workers(3);
  std::vector<int> visits(kCount * kCount * kCount);
  std::set<std::thread::id> threads;
  std::mutex mutex;
  workers.for_each("", kCount, [&](size_t outer, unsigned) {
    workers.for_each("", kCount, [&](size_t middle, unsigned) {
      std::vector<std::atomic<bool>> is_busy(workers.jobs());
      workers.for_each("", kCount, [&](size_t inner, unsigned worker) {
        EXPECT_FALSE(is_busy.at(worker).exchange(true));
        ++visits[(((outer * kCount) + middle) * kCount) + inner];
        const std::scoped_lock lock(mutex);
        threads.insert(std::this_thread::get_id());
        is_busy[worker] = false;
      });
    });
  });
  EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
  EXPECT_LE(threads.size(), 3);
}

// Each latch opens only if two threads reach it.
TEST(Workers, AThreadThatHasEndedItsTaskHelpsWithTheOther) {
  const Workers workers(2);
  std::latch in_tasks(2);
  std::latch in_loop(2);
  std::atomic<int> done = 0;
  const auto loop = [&] {
    workers.for_each("", 2, [&](size_t, unsigned) {
      in_loop.arrive_and_wait();
      ++done;
    });
  };
  const auto short_task = [&] { in_tasks.arrive_and_wait(); };
  const auto long_task = [&] {
    in_tasks.arrive_and_wait();
    run_on_deep_stack(loop);
  };
  run_tasks(workers, {short_task, long_task});
  EXPECT_EQ(done, 2);
}

TEST(Workers, ThrowsWhatTheFirstFailingItemThrew) {
  std::latch second_has_failed(1);
  const auto fail = [&](size_t item, unsigned) {
    if (item == 0) {
      second_has_failed.wait();
      throw std::length_error("first");
    }
    second_has_failed.count_down();
    throw std::range_error("second");
  };
  EXPECT_THROW(Workers(2).for_each("", 2, fail), std::length_error);
}

}  // namespace
}  // namespace assertcat

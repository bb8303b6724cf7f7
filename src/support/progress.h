#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string>
#include <thread>

namespace llvm {
class raw_ostream;
}

namespace assertcat {

// One status line that appears after half a second and is erased at the end. Any thread may call.
class Progress {
 public:
  // With no terminal nothing is drawn and no thread starts.
  explicit Progress(llvm::raw_ostream* terminal = nullptr);
  ~Progress();

  // With a total, the line ends in "done/total".
  void start(std::string label, size_t total = 0);
  void advance(size_t count = 1) { done_.fetch_add(count, std::memory_order_relaxed); }

  // Erases the line until the next start(). Call it before printing.
  void clear();

 private:
  void draw_until_stopped();

  llvm::raw_ostream* terminal_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::string label_;
  size_t total_ = 0;
  std::atomic<size_t> done_ = 0;
  bool drawn_ = false;
  bool stopped_ = false;
  std::thread painter_;
};

}  // namespace assertcat

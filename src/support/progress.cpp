#include "support/progress.h"

#include <chrono>

#include <llvm/Support/raw_ostream.h>

#include "support/thread.h"

namespace assertcat {
namespace {

constexpr std::chrono::milliseconds kFirstDelay{500};
constexpr std::chrono::milliseconds kRedrawDelay{100};
constexpr const char* kEraseLine = "\r\x1b[K";
// A line that wrapped could not be erased.
constexpr const char* kWrapOff = "\x1b[?7l";
constexpr const char* kWrapOn = "\x1b[?7h";

}  // namespace

Progress::Progress(llvm::raw_ostream* terminal) : terminal_(terminal) {}

Progress::~Progress() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  wake_.notify_one();
  if (painter_.joinable()) painter_.join();
  clear();
}

void Progress::start(std::string label, size_t total) {
  if (terminal_ == nullptr) return;
  const std::scoped_lock lock(mutex_);
  label_ = std::move(label);
  total_ = total;
  done_ = 0;
  try {
    if (!painter_.joinable()) painter_ = std::thread([this] { draw_until_stopped(); });
  } catch (const std::system_error& error) {
    throw cannot_start_thread(error.code());
  }
}

void Progress::clear() {
  const std::scoped_lock lock(mutex_);
  label_.clear();
  if (drawn_) (*terminal_ << kEraseLine).flush();
  drawn_ = false;
}

void Progress::draw_until_stopped() {
  std::unique_lock lock(mutex_);
  for (auto delay = kFirstDelay; !wake_.wait_for(lock, delay, [this] { return stopped_; });
       delay = kRedrawDelay) {
    if (label_.empty()) continue;
    *terminal_ << kEraseLine << kWrapOff << label_;
    if (total_ > 0) *terminal_ << ' ' << done_.load() << '/' << total_;
    (*terminal_ << kWrapOn).flush();
    drawn_ = true;
  }
}

}  // namespace assertcat

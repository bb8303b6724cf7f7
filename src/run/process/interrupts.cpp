#include "run/process/interrupts.h"

#include <sys/signalfd.h>

#include "run/system.h"

namespace assertcat::run {
namespace {

// Threads that were started earlier, such as the progress line's, do not block the signal.
void pass_to_main_thread(int number) { tgkill(getpid(), getpid(), number); }

}  // namespace

Interrupts::Interrupts() {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier{};
    sigaction(number, nullptr, &earlier);
    const bool is_under_nohup = number == SIGHUP && earlier.sa_handler == SIG_IGN;
    if (is_under_nohup) continue;
    earlier_actions_[number] = earlier;
    sigaddset(&caught, number);
  }
  descriptor_ =
      Descriptor(checked(signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC), "watch for Ctrl-C"));
  pthread_sigmask(SIG_BLOCK, &caught, &earlier_mask_);
  for (const auto& [number, earlier] : earlier_actions_) signal(number, pass_to_main_thread);
}

Interrupts::~Interrupts() {
  signal_number();
  for (const auto& [number, earlier] : earlier_actions_) sigaction(number, &earlier, nullptr);
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

int Interrupts::signal_number() {
  for (signalfd_siginfo info{}; read(descriptor_.get(), &info, sizeof info) > 0;) {
    if (first_ == 0) first_ = static_cast<int>(info.ssi_signo);
  }
  return first_;
}

}  // namespace assertcat::run

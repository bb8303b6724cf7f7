#include "run/interrupts.h"

#include <sys/signalfd.h>

#include "run/system.h"

namespace assertcat::run {

Interrupts::Interrupts() {
  sigset_t caught;
  sigemptyset(&caught);
  sigaddset(&caught, SIGINT);
  sigaddset(&caught, SIGTERM);
  // Under nohup it stays ignored.
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&caught, SIGHUP);
  descriptor_ =
      Descriptor(checked(signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC), "watch for Ctrl-C"));
  pthread_sigmask(SIG_BLOCK, &caught, &earlier_mask_);
}

Interrupts::~Interrupts() {
  signal_number();
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

int Interrupts::signal_number() {
  for (signalfd_siginfo info{}; read(descriptor_.get(), &info, sizeof info) > 0;) {
    if (first_ == 0) first_ = static_cast<int>(info.ssi_signo);
  }
  return first_;
}

}  // namespace assertcat::run

#include "run/backends/host/controller.h"

#include <malloc.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "run/backends/host/process_tree.h"
#include "run/system.h"

namespace assertcat::run {
namespace {

// The first byte of each message from the controller.
constexpr char kProgress = 'p';
constexpr char kResult = 'r';

// noexcept: unwinding here would run the destructors of the process that we were copied from.
[[noreturn]] void control(llvm::function_ref<std::string(const Runner&)> work,
                          const Descriptor& line, const Descriptor& signals) noexcept {
  become_subreaper("run-controller");
  // Each start of a command copies our page tables, and the scan may have left many. After one of
  // 40,000 assertions, this lets 16% more commands start in a second.
  malloc_trim(0);
  send_message(line, kResult + work(Runner(line, signals)));
  _exit(0);
}

// Gives the controller's result, or nothing if it died.
std::optional<std::string> await_result(const Descriptor& line, Interrupts& interrupts,
                                        Progress& progress) {
  while (true) {
    std::array<pollfd, 2> watched = {
        {{line.get(), POLLIN}, {interrupts.descriptor().get(), POLLIN}}};
    poll(watched.data(), watched.size(), -1);
    if (interrupts.signal_number() != 0) shutdown(line.get(), SHUT_WR);
    if (watched[0].revents == 0) continue;
    const std::string message = receive_message(line);
    if (message.empty()) return std::nullopt;
    if (message[0] == kResult) return message.substr(1);
    progress.start(message.substr(1));
  }
}

}  // namespace

bool Runner::is_interrupted() const { return is_readable(line_) || is_readable(signals_); }

void Runner::show_progress(const std::string& text) const {
  send_message(line_, kProgress + text, MSG_DONTWAIT);
}

std::optional<std::string> run_in_controller(llvm::function_ref<std::string(const Runner&)> work,
                                             Interrupts& interrupts, Progress& progress) {
  auto [ours, theirs] = message_pair();
  const pid_t controller = fork_child();
  if (controller == 0) {
    ours = Descriptor();
    control(work, theirs, interrupts.descriptor());
  }
  theirs = Descriptor();
  std::optional<std::string> result = await_result(ours, interrupts, progress);
  waitpid(controller, nullptr, 0);
  progress.clear();
  return result;
}

}  // namespace assertcat::run

#include "run/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "run/process/process_tree.h"
#include "run/process/write_guard.h"
#include "run/system.h"

namespace assertcat::run {
namespace {

constexpr int kCannotExecute = 127;
constexpr int kSupervisorsLine = 3;
// Begins a message that is no status.
constexpr char kSharedFile = 'f';

std::vector<char*> pointers_to(std::span<const std::string> texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void execute(char* const* arguments, char* const* environment, const char* folder) {
  // In a group of its own, its `kill 0` spares the supervisor. It leads no session, so opening the
  // SDK's pseudo-terminal cannot make that its controlling one.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < SIGRTMIN; ++number) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (chdir(folder) == 0) execve(arguments[0], arguments, environment);
  dprintf(STDERR_FILENO, "cannot execute %s: %s\n", arguments[0], std::strerror(errno));
  _exit(kCannotExecute);
}

// A supervisor that held another's line open would keep it from ever closing.
void keep_only(int output, int line) {
  const std::array kept = {open("/dev/null", O_RDONLY), output, output, line};
  std::array<int, kept.size()> copies{};
  for (size_t i = 0; i < kept.size(); ++i) copies[i] = fcntl(kept[i], F_DUPFD, kept.size());
  for (size_t i = 0; i < kept.size(); ++i) {
    if (dup2(copies[i], static_cast<int>(i)) < 0) _exit(kCannotExecute);
  }
  closefrom(kept.size());
  fcntl(kSupervisorsLine, F_SETFD, FD_CLOEXEC);
}

void watch(pid_t leader, const std::optional<WriteGuard>& guard) {
  const Descriptor line(kSupervisorsLine);
  std::optional<int> last_status;
  const auto reaped = [&](pid_t child, int status) {
    last_status = status;
    if (child != leader) return;
    send_message(line, std::to_string(status));
    last_status.reset();
    leader = -1;
  };
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  const Descriptor signals(signalfd(-1, &child_signal, SFD_NONBLOCK));
  std::array<pollfd, 3> watched = {{{line.get(), POLLIN},
                                    {signals.get(), POLLIN},
                                    {guard ? guard->descriptor().get() : -1, POLLIN}}};
  while (watched[0].revents == 0) {
    int status = 0;
    const pid_t child = waitpid(-1, &status, WNOHANG | __WALL);
    if (child < 0) break;
    if (child > 0) {
      reaped(child, status);
      continue;
    }
    poll(watched.data(), watched.size(), -1);
    signalfd_siginfo ignored{};
    (void)!read(signals.get(), &ignored, sizeof ignored);
    if ((watched[2].revents & POLLIN) == 0) continue;
    if (const auto path = guard->check_call()) send_message(line, kSharedFile + *path);
  }
  kill_and_reap_descendants(reaped);
  if (last_status) send_message(line, std::to_string(*last_status));
}

// noexcept: unwinding here would run the destructors of the process that we were copied from.
[[noreturn]] void supervise(char* const* arguments, char* const* environment, const char* folder,
                            int output, int line, const std::string& own_folder) noexcept {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  keep_only(output, line);
  become_subreaper("run-supervisor");
  std::optional<WriteGuard> guard;
  if (!own_folder.empty()) guard.emplace(own_folder);
  const pid_t leader = fork();
  if (leader == 0) execute(arguments, environment, folder);
  if (leader > 0) {
    watch(leader, guard);
  } else {
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", arguments[0], std::strerror(errno));
    send_message(Descriptor(kSupervisorsLine), std::to_string(W_EXITCODE(kCannotExecute, 0)));
  }
  _exit(0);
}

}  // namespace

Process::Process(std::span<const std::string> arguments, std::span<const std::string> environment,
                 const std::string& folder, const Descriptor& output,
                 const std::string& own_folder) {
  auto [ours, theirs] = message_pair();
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(environment);
  supervisor_ = fork_child();
  if (supervisor_ == 0)
    supervise(argv.data(), envp.data(), folder.c_str(), output.get(), theirs.get(), own_folder);
  line_ = std::move(ours);
}

Process::~Process() {
  shutdown(line_.get(), SHUT_WR);
  ::kill(supervisor_, SIGCONT);
  waitpid(supervisor_, nullptr, 0);
}

std::optional<Process::News> Process::next_news() const {
  const std::string message = receive_message(line_);
  if (message.empty()) return std::nullopt;
  return message[0] == kSharedFile ? News(message.substr(1)) : News(std::stoi(message));
}

void Process::pause() const { stop_descendants(supervisor_); }

void Process::resume() const { continue_descendants(supervisor_); }

// The supervisor would do it alone, but only once it gets to run.
void Process::kill() const {
  kill_descendants(supervisor_);
  shutdown(line_.get(), SHUT_WR);
  ::kill(supervisor_, SIGCONT);
}

}  // namespace assertcat::run

#include "run/process/process_tree.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

#include <fmt/core.h>

#include "support/error.h"

namespace assertcat::run {
namespace {

// Each thread has a list of its own. A process that has just ended has none.
void append_children(pid_t parent, std::vector<pid_t>& found) {
  std::error_code error;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", parent), error), end;
       !error && thread != end; thread.increment(error)) {
    std::ifstream list(thread->path() / "children");
    for (pid_t child = 0; list >> child;) found.push_back(child);
  }
}

// Parents come first, and each gets the signal before its children are listed. A stopped parent
// reaps nobody, so the ids of its children cannot pass to other processes meanwhile.
std::vector<pid_t> signal_downwards(pid_t root, int signal) {
  std::vector<pid_t> found;
  append_children(root, found);
  for (size_t i = 0; i < found.size(); ++i) {
    kill(found[i], signal);
    append_children(found[i], found);
  }
  return found;
}

// A fork that was under way shows only in a later pass.
std::vector<pid_t> freeze(pid_t root) {
  constexpr int kMaxPasses = 20;
  std::vector<pid_t> frozen;
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    std::vector<pid_t> found = signal_downwards(root, SIGSTOP);
    if (found == frozen) break;
    frozen = std::move(found);
  }
  return frozen;
}

void signal_upwards(const std::vector<pid_t>& parents_first, int signal) {
  std::for_each(parents_first.rbegin(), parents_first.rend(),
                [&](pid_t process) { kill(process, signal); });
}

}  // namespace

void require_process_lists() {
  std::error_code error;
  if (std::filesystem::read_symlink("/proc/self", error) != std::to_string(getpid()) ||
      !std::filesystem::exists("/proc/thread-self/children", error)) {
    throw Error(
        "a run needs /proc, mounted for this PID namespace and with its lists of children, to find "
        "every process that it starts");
  }
}

void become_subreaper(const char* name) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, name);
  // The kernel shows the memory that held the arguments, of which we have copies by now.
  std::ifstream arguments("/proc/self/cmdline");
  const std::streamsize size =
      arguments.ignore(std::numeric_limits<std::streamsize>::max()).gcount();
  if (size > 0) std::strncpy(program_invocation_name, name, size - 1);
}

void stop_descendants(pid_t root) { freeze(root); }

void continue_descendants(pid_t root) { signal_upwards(freeze(root), SIGCONT); }

void kill_descendants(pid_t root) { signal_upwards(freeze(root), SIGKILL); }

void kill_and_reap_descendants(llvm::function_ref<void(pid_t, int)> reaped) {
  while (true) {
    int status = 0;
    const pid_t child = waitpid(-1, &status, WNOHANG | __WALL);
    if (child < 0) return;
    if (child > 0) {
      if (reaped) reaped(child, status);
    } else {
      kill_descendants(getpid());
      usleep(1000);
    }
  }
}

}  // namespace assertcat::run

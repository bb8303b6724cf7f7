#include "run/backends/host/namespaces.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>

#include <fmt/core.h>

#include "run/system.h"

namespace assertcat::run {
namespace {

void write_setting(const char* path, const std::string& text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  if (!file || write(file.get(), text.data(), text.size()) < 0) fail_to("set up a user namespace");
}

}  // namespace

void enter_namespace(int type, std::string_view name) {
  if (unshare(type) == 0) return;
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  checked(unshare(CLONE_NEWUSER | type), fmt::format("make a {} namespace", name));
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", user);
  write_setting("/proc/self/gid_map", group);
}

std::optional<std::string> why_not(llvm::function_ref<void()> attempt) {
  auto [ours, theirs] = message_pair();
  const pid_t child = fork_child();
  if (child == 0) {
    try {
      attempt();
    } catch (const std::exception& error) {
      send_message(theirs, error.what());
    }
    _exit(0);
  }
  theirs = Descriptor();
  const std::string answer = receive_message(ours);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return "the system killed the process that tried to make a namespace";
  return answer.empty() ? std::nullopt : std::optional(answer);
}

}  // namespace assertcat::run

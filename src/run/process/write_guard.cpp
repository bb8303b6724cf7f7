#include "run/process/write_guard.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <vector>

#include <climits>
#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "run/system.h"
#include "run/voidstar/protocol.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

namespace host = std::filesystem;

constexpr int kNone = -1;
// They go by names, and so would find the services of other timelines too.
constexpr std::string_view kProcessFinders[] = {"killall", "pgrep", "pidof", "pkill", "ps"};

// When a call has an effect: `mkdir -p` tries folders that exist, and `rm -f` files that do not.
enum class Acts { kAlways, kIfAbsent, kIfPresent, kIfFindsProcesses };

// Which of its arguments name a path.
struct Call {
  int number;
  int folder;
  int path;
  Acts acts = Acts::kAlways;
  int open_flags = kNone;
};

constexpr Call kCalls[] = {
#ifdef SYS_open
    {SYS_open, kNone, 0, Acts::kAlways, 1},
    {SYS_creat, kNone, 0},
    {SYS_mkdir, kNone, 0, Acts::kIfAbsent},
    {SYS_mknod, kNone, 0},
    {SYS_link, kNone, 1},
    {SYS_symlink, kNone, 1},
    {SYS_rename, kNone, 0},
    {SYS_rename, kNone, 1},
    {SYS_unlink, kNone, 0, Acts::kIfPresent},
    {SYS_rmdir, kNone, 0, Acts::kIfPresent},
#endif
    {SYS_openat, 0, 1, Acts::kAlways, 2},
    {SYS_openat2, 0, 1},
    {SYS_mkdirat, 0, 1, Acts::kIfAbsent},
    {SYS_mknodat, 0, 1},
    {SYS_linkat, 2, 3},
    {SYS_symlinkat, 1, 2},
    {SYS_renameat, 0, 1},
    {SYS_renameat, 2, 3},
    {SYS_renameat2, 0, 1},
    {SYS_renameat2, 2, 3},
    {SYS_unlinkat, 0, 1, Acts::kIfPresent},
    {SYS_truncate, kNone, 0},
    {SYS_bind, kNone, 1},
    {SYS_connect, kNone, 1, Acts::kIfPresent},
    {SYS_execve, kNone, 0, Acts::kIfFindsProcesses},
};

// A jump skips that many instructions if true, and if false.
std::vector<sock_filter> filter_program() {
  constexpr uint16_t kLoad = BPF_LD | BPF_W | BPF_ABS;
  constexpr uint16_t kIfEqual = BPF_JMP | BPF_JEQ | BPF_K;
  constexpr sock_filter kAsk = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF};
  constexpr sock_filter kAllow = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  std::vector<sock_filter> program = {{kLoad, 0, 0, offsetof(seccomp_data, nr)}};
  for (const Call& call : kCalls) {
    const uint32_t number = call.number;
    if (call.open_flags == kNone) {
      program.insert(program.end(), {{kIfEqual, 0, 1, number}, kAsk});
      continue;
    }
    const uint32_t flags = offsetof(seccomp_data, args) + sizeof(uint64_t) * call.open_flags;
    program.insert(program.end(),
                   {{kIfEqual, 0, 4, number},
                    {kLoad, 0, 0, flags},
                    {BPF_JMP | BPF_JSET | BPF_K, 0, 1, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC},
                    kAsk,
                    kAllow});
  }
  program.push_back(kAllow);
  return program;
}

// It may be shorter, where the caller's memory ends. Nothing if the caller cannot be looked into.
std::optional<std::string> memory_of(pid_t process, uint64_t address, size_t size) {
  std::string bytes(size, '\0');
  const iovec to{bytes.data(), size};
  const iovec from{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  if (process_vm_readv(process, &to, 1, &from, 1, 0) < 0 && errno != EFAULT) return std::nullopt;
  return bytes;
}

// "" if the call names no file.
std::optional<std::string> path_in(const seccomp_notif& request, const Call& call) {
  const bool is_socket = call.number == SYS_bind || call.number == SYS_connect;
  const size_t size =
      is_socket ? std::min<size_t>(request.data.args[2], sizeof(sockaddr_un)) : PATH_MAX;
  std::optional<std::string> bytes = memory_of(request.pid, request.data.args[call.path], size);
  if (!bytes) return std::nullopt;
  if (!is_socket) return bytes->c_str();
  sockaddr_un address{};
  std::memcpy(&address, bytes->data(), size);
  return address.sun_family == AF_UNIX ? bytes->c_str() + offsetof(sockaddr_un, sun_path) : "";
}

// Devices, the system's name services, and what runtimes write so that copies of them can coexist.
bool is_harmless(std::string_view path) {
  return (is_within(path, "/dev") && !is_within(path, "/dev/shm")) || is_within(path, "/proc") ||
         is_within(path, VOIDSTAR_FOLDER) || is_within(path, "/run/nscd") ||
         is_within(path, "/run/systemd") || contains(path, "/__pycache__") ||
         contains(path, "/hsperfdata_") || contains(path, "/libFfiWrapper");
}

std::optional<std::string> shared_path_in(const seccomp_notif& request, const Call& call,
                                          const std::string& own_folder) {
  const auto* arguments = request.data.args;
  if (call.open_flags != kNone && (arguments[call.open_flags] & O_TMPFILE) == O_TMPFILE) return {};
  const std::optional<std::string> name = path_in(request, call);
  if (call.acts == Acts::kIfFindsProcesses) {
    if (!name || !llvm::is_contained(kProcessFinders, file_name_of(*name))) return {};
    return fmt::format("the processes that {} finds", file_name_of(*name));
  }
  if (!name) return "a file whose name cannot be read";
  if (name->empty() || is_harmless(*name)) return {};
  const int folder = call.folder == kNone ? AT_FDCWD : static_cast<int>(arguments[call.folder]);
  std::error_code error;
  const host::path base =
      host::read_symlink(fmt::format("/proc/{}/{}", request.pid,
                                     folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder)),
                         error);
  std::string path = host::weakly_canonical(base / *name, error);
  // What cannot be resolved cannot be written either.
  if (error || is_within(path, own_folder) || is_harmless(path)) return {};
  const bool is_present = host::exists(host::symlink_status(path, error));
  if (call.acts == (is_present ? Acts::kIfAbsent : Acts::kIfPresent)) return {};
  return path;
}

}  // namespace

WriteGuard::WriteGuard(std::string own_folder) : own_folder_(std::move(own_folder)) {
  std::vector<sock_filter> program = filter_program();
  const sock_fprog filter{static_cast<uint16_t>(program.size()), program.data()};
  // With the last flag, a signal does not fail a call that is being checked.
  constexpr int kFlags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                         SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
  calls_ = Descriptor(checked(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kFlags, &filter),
                              "watch for writes to shared files (it takes Linux 5.19)"));
}

std::optional<std::string> WriteGuard::check_call() const {
  seccomp_notif request{};
  if (ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) < 0) return std::nullopt;
  for (const Call& call : kCalls) {
    if (call.number != request.data.nr) continue;
    std::optional<std::string> path = shared_path_in(request, call, own_folder_);
    // Unless the caller was killed meanwhile.
    if (path && ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_ID_VALID, &request.id) == 0) return path;
  }
  seccomp_notif_resp response{.id = request.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
  return std::nullopt;
}

bool shows_interrupted_call(std::string_view output) {
  // Go's message begins with a small letter.
  return contains(output, "nterrupted system call");
}

void try_write_guard() {
  const WriteGuard guard("/");
  const pid_t child = fork_child();
  if (child == 0) _exit(mkdir("/", 0));
  const bool is_unread = guard.check_call().has_value();
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  if (is_unread) throw Error("cannot see which files a child process writes");
}

}  // namespace assertcat::run

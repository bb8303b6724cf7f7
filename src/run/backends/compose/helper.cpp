#include "run/backends/compose/helper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "report/log/run_record.h"
#include "run/backends/compose/links.h"
#include "run/system.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

namespace host = std::filesystem;

constexpr std::string_view kDone = "done";

std::string ask(const Descriptor& socket, const Words& request) {
  send_words(socket, request);
  const Words reply = receive_words(socket).words;
  if (reply.size() != 2) throw Error("the run's helper container is gone");
  if (reply[0] != kDone) throw Error(reply[1]);
  return reply[1];
}

// Sockets, pipes and devices are left out, as are run folders, this one among them.
void copy_tree(const host::path& from, const host::path& to) {
  struct stat status{};
  if (lstat(from.c_str(), &status) < 0) return;
  if (S_ISDIR(status.st_mode) && !host::exists(from / report::kRunFile)) {
    host::create_directory(to);
    for (const auto& entry : host::directory_iterator(from)) {
      copy_tree(entry.path(), to / entry.path().filename());
    }
  } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
    host::copy(from, to, host::copy_options::copy_symlinks);
  } else {
    return;
  }
  const std::string action = "copy " + from.string().substr(kOriginals.size());
  checked(lchown(to.c_str(), status.st_uid, status.st_gid), action);
  if (!S_ISLNK(status.st_mode)) checked(chmod(to.c_str(), status.st_mode), action);
  const std::array times = {status.st_atim, status.st_mtim};
  utimensat(AT_FDCWD, to.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

void hand_back(const host::path& data) {
  struct stat owner{};
  if (stat(data.c_str(), &owner) < 0) return;
  std::error_code error;
  for (host::recursive_directory_iterator entry(data, error); !error && entry != end(entry);
       entry.increment(error)) {
    (void)!lchown(entry->path().c_str(), owner.st_uid, owner.st_gid);
    if (!host::is_directory(entry->symlink_status(error))) continue;
    host::permissions(*entry, host::perms::owner_all, host::perm_options::add, error);
  }
}

// The folder in /proc of a container's first process, or none if that has ended. Its number may
// have passed to a process of the host, whose network must never be touched.
Descriptor open_process(const std::string& id, const std::string& pid) {
  Descriptor folder(open(("/proc/" + pid).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  std::ifstream groups(fmt::format("/proc/self/fd/{}/cgroup", folder.get()));
  for (std::string line; std::getline(groups, line);) {
    if (!id.empty() && contains(line, id)) return folder;
  }
  return Descriptor();
}

int count_listening_sockets(const Descriptor& process) {
  int count = 0;
  for (const char* table : {"tcp", "tcp6"}) {
    std::ifstream file(fmt::format("/proc/self/fd/{}/net/{}", process.get(), table));
    // State 0A is to listen. The engine's own name server does, at 127.0.0.11.
    for (std::string line; std::getline(file, line);) {
      count += contains(line, ":0000 0A ") && !contains(line, " 0B00007F:") ? 1 : 0;
    }
  }
  return count;
}

std::string answer(const Words& request, const host::path& data, Links& links) {
  const std::string& verb = request.at(0);
  if (verb == "copy") {
    const host::path to = data / request.at(2);
    host::create_directories(to.parent_path());
    copy_tree(std::string(kOriginals) + request.at(1), to);
  } else if (verb == "mkdir") {
    host::create_directories(data / request.at(1));
  } else if (verb == "join") {
    const Descriptor process = open_process(request.at(2), request.at(3));
    const Descriptor network(checked(openat(process.get(), "ns/net", O_RDONLY | O_CLOEXEC),
                                     "enter the network of " + request[1]));
    links.join(request[1], network, std::span(request).subspan(4));
  } else if (verb == "leave") {
    links.leave(request.at(1));
  } else if (verb == "drop") {
    links.drop(request.at(1), std::span(request).subspan(2));
  } else {
    return std::to_string(count_listening_sockets(open_process(request.at(1), request.at(2))));
  }
  return "";
}

// noexcept: this is a forked copy.
[[noreturn]] void serve_timeline(const Descriptor& timeline) noexcept {
  const Words first = receive_words(timeline).words;
  if (first.empty()) _exit(0);
  const host::path data = join_path(kSharedFolder, first[0]);
  Links links;
  for (Words request; !(request = receive_words(timeline).words).empty();) {
    try {
      send_words(timeline, {std::string(kDone), answer(request, data, links)});
    } catch (const std::exception& error) {
      send_words(timeline, {"failed", error.what()});
    }
  }
  hand_back(data);
  _exit(0);
}

}  // namespace

int serve_as_helper() {
  const std::string path = join_path(kSharedFolder, kHelperSocket);
  const Descriptor listener = listen_at(path);
  dprintf(STDOUT_FILENO, "%s", std::string(kHelperRole).c_str());
  std::array<pollfd, 2> watched = {{{STDIN_FILENO, POLLIN}, {listener.get(), POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0) {
    const Descriptor timeline(accept(listener.get(), nullptr, nullptr));
    if (fork_child() == 0) serve_timeline(timeline);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
  host::remove_all(parent_of(path));
  while (wait(nullptr) > 0) {
  }
  return 0;
}

Helper::Helper(const std::string& run_folder, const std::string& data)
    : socket_(connect_to(join_path(run_folder, kHelperSocket), SOCK_SEQPACKET,
                         "reach the run's helper container")) {
  send_words(socket_, {data.substr(run_folder.size() + 1)});
}

Helper::~Helper() {
  shutdown(socket_.get(), SHUT_WR);
  (void)receive_message(socket_);
}

void Helper::copy(const std::string& original, const std::string& to) const {
  ask(socket_, {"copy", original, to});
}

void Helper::make_folder(const std::string& path) const { ask(socket_, {"mkdir", path}); }

void Helper::join(const std::string& name, const Instance& instance, const Words& addresses) const {
  Words request = {"join", name, instance.id, std::to_string(instance.pid)};
  llvm::append_range(request, addresses);
  ask(socket_, request);
}

void Helper::leave(const std::string& name) const { ask(socket_, {"leave", name}); }

void Helper::drop(const std::string& receiver, const Words& senders) const {
  Words request = {"drop", receiver};
  llvm::append_range(request, senders);
  ask(socket_, request);
}

int Helper::listening_sockets(const Instance& instance) const {
  return std::stoi(ask(socket_, {"count", instance.id, std::to_string(instance.pid)}));
}

}  // namespace assertcat::run::compose

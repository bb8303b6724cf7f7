#include "run/backends/common/quiet_requests.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <optional>
#include <random>

#include <fmt/core.h>

#include "run/system.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::run {
namespace {

// `attach` is bind or connect.
Descriptor open_socket(const std::string& name, int flags, decltype(connect) attach,
                       std::string_view action) {
  Descriptor result(checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0), action));
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  checked(attach(result.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          action);
  return result;
}

// An abstract name has no permissions. Under root, a service may have dropped to any user.
bool may_ask(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || geteuid() == 0);
}

std::string new_run_address() {
  std::random_device random;
  return fmt::format("assertcat-{:08x}{:08x}", random(), random());
}

std::string stop_faults_script(const std::string& address) {
  return fmt::format("#!/bin/sh\nexec {} stop-faults --run {} -- \"$@\"\n",
                     shell_word(std::filesystem::read_symlink("/proc/self/exe").string()), address);
}

}  // namespace

std::optional<Seconds> quiet_length(std::string_view text) {
  Seconds seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  const bool is_valid =
      error == std::errc() && end == text.end() && std::isfinite(seconds) && seconds >= 0;
  return is_valid ? std::optional(seconds) : std::nullopt;
}

void require_quiet_length(std::string_view text) {
  if (quiet_length(text)) return;
  throw Error(
      fmt::format("{} is no number of seconds; give one such as 30 or 0.5", in_quotes(text)));
}

void request_quiet(const std::string& address, const std::string& seconds) {
  require_quiet_length(seconds);
  const Descriptor run = open_socket(address, 0, connect, "reach the run, which may have ended");
  if (!send_message(run, seconds) || receive_message(run).empty()) {
    throw Error("the run ended before it could stop its faults");
  }
}

QuietRequests::QuietRequests(std::string program) : program_(std::move(program)) {
  const std::string address = new_run_address();
  constexpr std::string_view kAction = "listen for requests to stop faults";
  listener_ = open_socket(address, SOCK_NONBLOCK, bind, kAction);
  checked(listen(listener_.get(), SOMAXCONN), kAction);
  write_file_atomically(program_, stop_faults_script(address));
  checked(chmod(program_.c_str(), 0755), "make " + program_ + " executable");
}

QuietRequests::~QuietRequests() { unlink(program_.c_str()); }

std::vector<int> QuietRequests::descriptors() const {
  std::vector<int> descriptors = {listener_.get()};
  for (const Descriptor& connection : connected_) descriptors.push_back(connection.get());
  return descriptors;
}

std::vector<Seconds> QuietRequests::take() {
  while (Descriptor connection{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    if (may_ask(connection)) connected_.push_back(std::move(connection));
  }
  std::vector<Seconds> lengths;
  for (Descriptor& connection : std::exchange(connected_, {})) {
    if (!is_readable(connection)) {
      connected_.push_back(std::move(connection));
    } else if (const std::optional<Seconds> length = quiet_length(receive_message(connection))) {
      lengths.push_back(*length);
      unconfirmed_.push_back(std::move(connection));
    }
  }
  return lengths;
}

void QuietRequests::confirm() {
  for (const Descriptor& connection : unconfirmed_) send_message(connection, "done", MSG_DONTWAIT);
  unconfirmed_.clear();
}

}  // namespace assertcat::run

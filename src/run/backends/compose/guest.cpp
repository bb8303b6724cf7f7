#include "run/backends/compose/guest.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "report/log/run_record.h"
#include "run/backends/common/old_go_sdk.h"
#include "run/backends/common/quiet_requests.h"
#include "run/backends/compose/channel.h"
#include "run/backends/compose/helper.h"
#include "run/process/process.h"
#include "run/system.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

constexpr int kCannotExecute = 127;

Descriptor call_the_run(const Words& words) {
  Descriptor run = connect_to(join_path(kSharedFolder, kControlSocket), SOCK_SEQPACKET,
                              "reach the run, which may have ended");
  send_words(run, words);
  return run;
}

std::string value_of(const char* name) {
  const char* value = getenv(name);
  return value == nullptr ? "" : value;
}

bool needs_plain_log(OldGoSdkFinder& finder, std::span<const std::string> command) {
  return finder.is_named_in(command, ".", value_of("PATH"));
}

void use_plain_log() {
  const std::string path = join_path(value_of("ANTITHESIS_OUTPUT_DIR"), report::kSdkLog);
  setenv("ANTITHESIS_SDK_LOCAL_OUTPUT", path.c_str(), 1);
}

// Stands before the entry point, so that the service's first packet meets its addresses and cuts.
int pass_gate(std::span<const char* const> command) {
  if (receive_words(call_the_run({std::string(kGateRole)})).words.empty()) return 1;
  if (command.empty()) throw Error("neither the service nor its image has a command");
  OldGoSdkFinder finder;
  if (needs_plain_log(finder, Words(command.begin(), command.end()))) use_plain_log();
  execvp(command[0], const_cast<char* const*>(command.data()));
  dprintf(STDERR_FILENO, "cannot execute %s: %s\n", command[0], std::strerror(errno));
  return kCannotExecute;
}

// The words are a path and variables, and the descriptors a line to the run and the output. The
// line works as that of a Process does. noexcept: this is a forked copy.
[[noreturn]] void run_command(const Packet& order, bool has_old_go_sdk) noexcept {
  for (const llvm::StringRef variable : std::span(order.words).subspan(1)) {
    const auto [name, value] = variable.split('=');
    setenv(name.str().c_str(), value.str().c_str(), 1);
  }
  if (has_old_go_sdk) use_plain_log();
  Words environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    environment.emplace_back(*variable);
  }
  const Descriptor& line = order.descriptors[0];
  try {
    const Process process(std::span(order.words).first(1), environment, ".", order.descriptors[1],
                          "");
    std::array<pollfd, 2> watched = {{{process.line().get(), POLLIN}, {line.get(), POLLIN}}};
    while (true) {
      poll(watched.data(), watched.size(), -1);
      if (watched[1].revents != 0) {
        process.kill();
        watched[1].fd = -1;
      }
      if (watched[0].revents == 0) continue;
      const std::optional<Process::News> status = process.next_news();
      if (!status) break;
      send_message(line, std::to_string(std::get<int>(*status)));
    }
  } catch (const std::exception& error) {
    dprintf(order.descriptors[1].get(), "%s\n", error.what());
    send_message(line, std::to_string(W_EXITCODE(kCannotExecute, 0)));
  }
  _exit(0);
}

// The engine starts it as it would any command: with the container's user, variables and folder.
// Starting each command that way would cost a tenth of a second.
int serve_commands() {
  Descriptor run = call_the_run({std::string(kAgentRole)});
  OldGoSdkFinder finder;
  for (Packet order; (order = receive_words(run)).descriptors.size() == 2; order = {}) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    const bool has_old_go_sdk = needs_plain_log(finder, std::span(order.words).first(1));
    if (fork_child() != 0) continue;
    run = Descriptor();
    run_command(order, has_old_go_sdk);
  }
  return 0;
}

int stop_faults(std::span<const char* const> arguments) {
  const std::string seconds = arguments.size() == 1 ? arguments[0] : "";
  require_quiet_length(seconds);
  if (receive_words(call_the_run({std::string(kStopFaults), seconds})).words.empty()) {
    throw Error("the run ended before it could stop its faults");
  }
  return 0;
}

}  // namespace

int run_as_guest(std::span<const char* const> arguments) {
  // As the interpreter of a script, we are given its path.
  const std::string_view role = arguments.empty() ? "" : file_name_of(arguments[0]);
  if (role == kStopFaults) return stop_faults(arguments.subspan(1));
  if (role == kGateRole) return pass_gate(arguments.subspan(1));
  if (role == kAgentRole) return serve_commands();
  if (role == kHelperRole) return serve_as_helper();
  if (role == kHolderRole) return pause();
  throw Error("`assertcat run --compose` uses this command inside its containers");
}

std::string stop_faults_script() { return fmt::format("#!{} {}\n", kProgram, kGuestCommand); }

}  // namespace assertcat::run::compose

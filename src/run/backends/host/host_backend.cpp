#include "run/backends/host/host_backend.h"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "model/sdk.h"
#include "run/backends/host/network.h"
#include "run/backends/host/old_go_sdk.h"
#include "run/backends/host/ports.h"
#include "run/backends/host/process.h"
#include "run/backends/host/process_tree.h"
#include "run/backends/host/quiet_requests.h"
#include "run/backends/host/sdk_output.h"
#include "run/system.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

using report::Span;

// Commands start elsewhere, and must find what they would from the user's folder.
std::string with_absolute_entries(llvm::StringRef search_path, const std::string& folder) {
  std::vector<std::string> entries;
  for (const llvm::StringRef entry : llvm::split(search_path, ':')) {
    entries.push_back(entry.empty() || entry.starts_with('$') ? entry.str()
                                                              : join_path(folder, entry));
  }
  return llvm::join(entries, ":");
}

Environment shared_environment(const Settings& settings, const RunFolder& folder) {
  Environment environment = settings.environment;
  // The report reads the manifest itself. An SDK that loaded one would give hits its files.
  environment.erase(std::string(kManifestVariable));
  for (const char* name : {"PATH", "PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH"}) {
    const auto found = environment.find(name);
    if (found == environment.end()) continue;
    found->second = with_absolute_entries(found->second, settings.start_folder);
  }
  environment["ASSERTCAT_START_DIR"] = settings.start_folder;
  environment["ANTITHESIS_STOP_FAULTS"] = folder.stop_faults_program();
  // Or a Python command that is killed would lose what it printed.
  environment.try_emplace("PYTHONUNBUFFERED", "1");
  return environment;
}

// A new one for each timeline, so that no closing connection is carried over.
std::optional<PrivateNetwork> network_for(const Settings& settings) {
  if (!settings.faults.contains(FaultType::kNetwork)) return std::nullopt;
  return PrivateNetwork();
}

struct Launch {
  std::vector<std::string> arguments;
  std::string working_folder;
  std::string data_folder;
  bool keeps_empty_output = false;
};

struct Child {
  SdkOutput sdk_output;
  std::unique_ptr<Process> process;
  std::string output_path;
  bool keeps_empty_output = false;
  bool is_killed = false;
  bool has_exited = false;
};

class HostBackend final : public Backend {
 public:
  HostBackend(const Settings& settings, const RunFolder& folder, uint64_t timeline,
              const Runner& runner)
      : settings_(settings),
        runner_(runner),
        environment_(shared_environment(settings, folder)),
        network_(network_for(settings)),
        folder_(folder.timeline(timeline)),
        logs_(folder_),
        quiet_requests_(folder.stop_faults_program()) {
    make_folder(scratch());
  }

  ~HostBackend() override {
    children_.clear();
    // What a supervisor left when someone killed it.
    kill_and_reap_descendants();
  }

  [[nodiscard]] Seconds now() const override {
    return std::chrono::duration<Seconds>(std::chrono::steady_clock::now() - began_).count();
  }

  void wait(Seconds until, Listener& listener) override {
    std::vector<pollfd> watched;
    for (const auto& [id, child] : children_) {
      watched.push_back({child.sdk_output.terminal().get(), POLLIN});
      watched.push_back({child.process->line().get(), POLLIN});
    }
    if (until != kNever) {
      for (const int other : quiet_requests_.descriptors()) watched.push_back({other, POLLIN});
      for (const int other : runner_.interrupts()) watched.push_back({other, POLLIN});
    }
    const double milliseconds = std::clamp(std::ceil((until - now()) * 1000), 0.0, 1000.0);
    poll(watched.data(), watched.size(), static_cast<int>(milliseconds));

    auto events = watched.begin();
    for (auto& [id, child] : llvm::make_early_inc_range(children_)) {
      const auto logged = [&](const report::Record& record) { listener.logged(id, record); };
      if (events++->revents != 0) child.sdk_output.read_terminal(logged);
      child.sdk_output.read_file(logged);
      if (events++->revents != 0) take_status(id, child, listener);
    }
  }

  [[nodiscard]] bool is_interrupted() const override { return runner_.is_interrupted(); }

  void start(ProcessId id, const Service& service, const std::string& output) override {
    const std::string data = join_path(folder_, "data/" + service.name);
    make_folder(data);
    launch(id, output,
           {.arguments = {"/bin/sh", "-c", service.command},
            .working_folder = settings_.start_folder,
            .data_folder = data,
            .keeps_empty_output = true});
  }

  void start(ProcessId id, const TestCommand& command, const std::string& output) override {
    launch(id, output,
           {.arguments = {command.path}, .working_folder = scratch(), .data_folder = scratch()});
  }

  [[nodiscard]] std::string last_lines_of(const std::string& output) const override {
    return tail_of_file(join_path(folder_, output));
  }

  void kill(ProcessId id) override {
    Child& child = children_.at(id);
    child.is_killed = true;
    child.process->kill();
  }

  void pause(ProcessId id, Listener& listener) override {
    Child& child = children_.at(id);
    if (child.is_killed) return;
    child.sdk_output.stop_between_records(
        [&](const report::Record& record) { listener.logged(id, record); });
    child.process->pause();
  }

  void resume(ProcessId id) override {
    const Child& child = children_.at(id);
    child.process->resume();
    child.sdk_output.restart();
  }

  // All services share the loopback device.
  void impose(const Fault& fault) override { network_->cut(fault.effect.port); }
  void lift(const Fault& fault) override { network_->mend(fault.effect.port); }
  [[nodiscard]] bool is_bound(const Service& /*service*/, uint16_t port) const override {
    return is_port_taken(port);
  }
  [[nodiscard]] bool accepts(const Service& /*service*/, uint16_t port) const override {
    return port_accepts(port);
  }

  std::vector<Seconds> take_quiet_requests() override { return quiet_requests_.take(); }
  void confirm_quiet_requests() override { quiet_requests_.confirm(); }

 private:
  [[nodiscard]] std::string scratch() const { return join_path(folder_, "scratch"); }

  void launch(ProcessId id, const std::string& output, const Launch& launch) {
    const std::string output_folder = join_path(join_path(folder_, report::kOutputFolder),
                                                std::filesystem::path(output).stem().string());
    Child child{.sdk_output = SdkOutput(output_folder, logs_),
                .output_path = join_path(folder_, output),
                .keeps_empty_output = launch.keeps_empty_output};
    Environment variables = environment_;
    const auto path = environment_.find("PATH");
    const bool needs_file = old_go_sdk_.is_named_in(launch.arguments, launch.working_folder,
                                                    path == environment_.end() ? "" : path->second);
    variables["ANTITHESIS_SDK_LOCAL_OUTPUT"] =
        needs_file ? join_path(output_folder, report::kSdkLog) : child.sdk_output.terminal_path();
    variables["ANTITHESIS_OUTPUT_DIR"] = output_folder;
    variables["ASSERTCAT_DATA_DIR"] = launch.data_folder;
    variables["PWD"] = launch.working_folder;
    std::vector<std::string> environment;
    environment.reserve(variables.size());
    for (const auto& [name, value] : variables)
      environment.push_back(fmt::format("{}={}", name, value));
    child.process = std::make_unique<Process>(launch.arguments, environment, launch.working_folder,
                                              open_to_append(child.output_path));
    children_.emplace(id, std::move(child));
  }

  void take_status(ProcessId id, Child& child, Listener& listener) {
    const auto logged = [&](const report::Record& record) { listener.logged(id, record); };
    const std::optional<int> status = child.process->next_status();
    if (status || !child.has_exited) {
      // With no status at all, its supervisor was killed, and took it along.
      const Exit exit = exit_of(child, status.value_or(W_EXITCODE(0, SIGKILL)));
      child.has_exited = true;
      if (exit.outcome != Span::Outcome::kStopped) child.sdk_output.note_own_exit(logged);
      listener.exited(id, exit);
    }
    if (status) return;
    require_sdk_was_heard(child.output_path, child.sdk_output.terminal_path());
    Remains remains{.has_output = true,
                    .cut_records = child.sdk_output.close(child.is_killed, logged)};
    std::error_code error;
    if (!child.keeps_empty_output && std::filesystem::file_size(child.output_path, error) == 0) {
      std::filesystem::remove(child.output_path, error);
      remains.has_output = false;
    }
    children_.erase(id);
    listener.gone(id, remains);
  }

  // The process that we started may have ended by itself just before our signal came. Any other may
  // be a child that had ended long before, unreaped.
  static Exit exit_of(const Child& child, int status) {
    const bool is_sigkill = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (child.is_killed && (child.has_exited || is_sigkill)) return {Span::Outcome::kStopped};
    return WIFEXITED(status) ? Exit{Span::Outcome::kExited, WEXITSTATUS(status)}
                             : Exit{Span::Outcome::kSignaled, WTERMSIG(status)};
  }

  const Settings& settings_;
  const Runner& runner_;
  Environment environment_;
  std::optional<PrivateNetwork> network_;
  std::string folder_;
  TimelineLogs logs_;
  // In the network's namespace. It outlives the processes, so that none fails for asking late.
  QuietRequests quiet_requests_;
  OldGoSdkFinder old_go_sdk_;
  std::map<ProcessId, Child> children_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(const Settings& settings, const RunFolder& folder,
                                           uint64_t timeline, const Runner& runner) {
  return std::make_unique<HostBackend>(settings, folder, timeline, runner);
}

}  // namespace assertcat::run

#include "run/backends/host/host_backend.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <functional>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "model/sdk.h"
#include "run/backends/common/old_go_sdk.h"
#include "run/backends/common/quiet_requests.h"
#include "run/backends/common/sdk_output.h"
#include "run/backends/host/library_mount.h"
#include "run/backends/host/network.h"
#include "run/backends/host/ports.h"
#include "run/process/process.h"
#include "run/process/process_tree.h"
#include "run/process/write_guard.h"
#include "run/system.h"
#include "run/voidstar/voidstar.h"
#include "support/text.h"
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

Environment shared_environment(const Settings& settings, const std::string& stop_faults) {
  Environment environment = settings.environment;
  // The report reads the manifest itself. An SDK that loaded one would give hits its files.
  environment.erase(std::string(kManifestVariable));
  for (const char* name : {"PATH", "PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH"}) {
    const auto found = environment.find(name);
    if (found == environment.end()) continue;
    found->second = with_absolute_entries(found->second, settings.start_folder);
  }
  environment["ASSERTCAT_START_DIR"] = settings.start_folder;
  environment["ANTITHESIS_STOP_FAULTS"] = stop_faults;
  // Or a Python command that is killed would lose what it printed.
  environment.try_emplace("PYTHONUNBUFFERED", "1");
  return environment;
}

// A new one for each timeline, so that no closing connection is carried over.
std::optional<PrivateNetwork> network_for(const Settings& settings) {
  const bool has_cuts = settings.faults.contains(FaultType::kNetwork);
  if (!has_cuts && !settings.has_own_network) return std::nullopt;
  PrivateNetwork network;
  if (has_cuts) network.allow_cuts();
  return network;
}

// Without privileges the library's mount takes a user namespace, in which sudo cannot work.
bool shows_refusal_by_sudo(std::string_view output) {
  return contains(output, "sudo must be owned by uid 0");
}

struct Launch {
  std::string name;
  std::vector<std::string> arguments;
  std::string working_folder;
  std::string data_folder;
  bool keeps_empty_output = false;
};

struct Child {
  std::string name;
  SdkOutput sdk_output;
  Descriptor output;
  std::unique_ptr<Process> process;
  bool keeps_empty_output = false;
  bool is_killed = false;
  bool has_exited = false;
};

class HostBackend final : public Backend {
 public:
  explicit HostBackend(const TimelineContext& context)
      : settings_(context.settings),
        parent_(context.parent),
        logs_(context.logs),
        folder_(logs_.folder()),
        network_(network_for(settings_)),
        quiet_requests_(join_path(folder_, "stop-faults")),
        environment_(shared_environment(settings_, quiet_requests_.program())),
        voidstar_(join_path(folder_, "voidstar"), logs_) {
    make_folder(scratch());
    voidstar_.add_as_default(kNoProcess, llvm::xxh3_64bits(fmt::format("{} {}", settings_.seed,
                                                                       context.planned_number)));
    if (settings_.voidstar == Voidstar::kOurs) {
      mount_voidstar(voidstar_.folder());
    } else if (settings_.voidstar == Voidstar::kNone && std::filesystem::exists(kVoidstarPath)) {
      hide_voidstar();
    }
    began_ = std::chrono::steady_clock::now();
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
    for (const auto& [id, child] : children_) watched.push_back({child.output.get(), POLLIN});
    watched.push_back({voidstar_.descriptor(), POLLIN});
    if (until != kNever) {
      for (const int other : quiet_requests_.descriptors()) watched.push_back({other, POLLIN});
      for (const int other : parent_.interrupts()) watched.push_back({other, POLLIN});
    }
    const double milliseconds = std::clamp(std::ceil((until - now()) * 1000), 0.0, 1000.0);
    poll(watched.data(), watched.size(), static_cast<int>(milliseconds));

    // All that a process wrote before the poll saw its exit is read here.
    voidstar_.read();
    for (auto& [id, child] : children_) read_output(id, child);
    voidstar_.deliver(now(), listener);
    auto events = watched.begin();
    for (auto& [id, child] : llvm::make_early_inc_range(children_)) {
      const auto logged = logger(id, child, listener);
      if (events++->revents != 0) child.sdk_output.read_terminal(logged);
      child.sdk_output.read_file(logged);
      if (events++->revents != 0) take_news(id, child, listener);
    }
    if (children_.empty()) voidstar_.close();
  }

  [[nodiscard]] bool is_interrupted() const override {
    return setback_.has_value() || parent_.is_interrupted();
  }
  [[nodiscard]] std::optional<Setback> setback() const override { return setback_; }

  void start(const Start& start, const Service& service) override {
    const std::string data = join_path(join_path(folder_, kDataFolder), service.name);
    make_folder(data);
    (void)open_to_append(join_path(folder_, start.output));
    launch(start, {.name = service.name,
                   .arguments = {"/bin/sh", "-c", service.command},
                   .working_folder = settings_.start_folder,
                   .data_folder = data,
                   .keeps_empty_output = true});
  }

  void start(const Start& start, const TestCommand& command) override {
    launch(start, {.name = command.name,
                   .arguments = {command.path},
                   .working_folder = scratch(),
                   .data_folder = scratch()});
  }

  [[nodiscard]] std::string last_lines_of(const std::string& output) const override {
    return logs_.last_lines_of(output);
  }

  void kill(ProcessId id) override {
    Child& child = children_.at(id);
    child.is_killed = true;
    child.process->kill();
  }

  void pause(ProcessId id, Listener& listener) override {
    Child& child = children_.at(id);
    if (child.is_killed) return;
    child.sdk_output.stop_between_records(logger(id, child, listener));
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
  [[nodiscard]] std::string scratch() const { return join_path(folder_, kScratchFolder); }

  void launch(const Start& start, const Launch& launch) {
    const std::string output_folder =
        join_path(join_path(folder_, report::kOutputFolder),
                  std::filesystem::path(start.output).stem().string());
    auto [output, writing_end] = output_pipe();
    Child child{.name = launch.name,
                .sdk_output = SdkOutput(output_folder, logs_),
                .output = std::move(output),
                .keeps_empty_output = launch.keeps_empty_output};
    Environment variables = environment_;
    const bool needs_file = old_go_sdk_.is_named_in(launch.arguments, launch.working_folder,
                                                    variable_in(environment_, "PATH"));
    variables["ANTITHESIS_SDK_LOCAL_OUTPUT"] =
        needs_file ? join_path(output_folder, report::kSdkLog) : child.sdk_output.terminal_path();
    variables["ANTITHESIS_OUTPUT_DIR"] = output_folder;
    variables["ASSERTCAT_DATA_DIR"] = launch.data_folder;
    variables[kStreamVariable] = voidstar_.add(start.id, start.stream);
    variables["PWD"] = launch.working_folder;
    child.process = std::make_unique<Process>(launch.arguments, assignments_of(variables),
                                              launch.working_folder, writing_end,
                                              settings_.guards_files ? folder_ : "");
    logs_.begin_output(start.id, start.output);
    children_.emplace(start.id, std::move(child));
  }

  // One read takes all that the pipe holds, so a process that floods cannot starve the others.
  void read_output(ProcessId id, Child& child) {
    if (!child.output) return;
    const ssize_t size = read(child.output.get(), buffer_.data(), buffer_.size());
    if (size == 0) child.output = Descriptor();
    if (size <= 0) return;
    const std::string_view text(buffer_.data(), size);
    logs_.print(id, now(), text);
    child.sdk_output.note_printed(text);
    if (settings_.voidstar == Voidstar::kOurs && !setback_ &&
        (shows_refusal_of_voidstar(text) || shows_refusal_by_sudo(text))) {
      setback_ = {Setback::Type::kRefusesVoidstar, child.name};
    }
    if (settings_.guards_files && !setback_ && shows_interrupted_call(text)) {
      setback_ = {Setback::Type::kSharesFile, "the watch for shared files disturbs " + child.name};
    }
  }

  // A hit follows what was printed before it.
  std::function<void(const report::Record&)> logger(ProcessId id, Child& child,
                                                    Listener& listener) {
    return [this, id, &child, &listener](const report::Record& record) {
      if (record.hit) read_output(id, child);
      listener.logged(id, record, now());
    };
  }

  void take_news(ProcessId id, Child& child, Listener& listener) {
    const auto logged = logger(id, child, listener);
    const std::optional<Process::News> news = child.process->next_news();
    if (news && std::holds_alternative<std::string>(*news)) {
      if (!setback_)
        setback_ = {Setback::Type::kSharesFile, "they would share " + std::get<std::string>(*news)};
      return;
    }
    if (news || !child.has_exited) {
      // With no status at all, its supervisor was killed, and took it along.
      const Exit exit = exit_of(child, news ? std::get<int>(*news) : W_EXITCODE(0, SIGKILL));
      child.has_exited = true;
      if (exit.outcome != Span::Outcome::kStopped) child.sdk_output.note_own_exit(logged);
      listener.exited(id, exit);
    }
    if (news) return;
    child.sdk_output.close(child.is_killed, logged);
    const Remains remains{.has_output = logs_.end_output(id) || child.keeps_empty_output};
    const auto last = children_.extract(id);
    listener.gone(id, remains);
    child.sdk_output.require_no_refusal(child.name);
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
  const Parent& parent_;
  TimelineLogs& logs_;
  std::string folder_;
  std::optional<PrivateNetwork> network_;
  // In the network's namespace. It outlives the processes, so that none fails for asking late.
  QuietRequests quiet_requests_;
  Environment environment_;
  VoidstarLog voidstar_;
  OldGoSdkFinder old_go_sdk_;
  std::map<ProcessId, Child> children_;
  std::optional<Setback> setback_;
  // As large as a process can make its pipe, unless the machine allows more.
  std::string buffer_ = std::string(size_t{1} << 20, '\0');
  std::chrono::steady_clock::time_point began_;
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(const TimelineContext& context) {
  return std::make_unique<HostBackend>(context);
}

}  // namespace assertcat::run

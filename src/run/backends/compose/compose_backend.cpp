#include "run/backends/compose/compose_backend.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <chrono>
#include <cmath>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringRef.h>

#include "run/backends/common/sdk_output.h"
#include "run/backends/compose/container.h"
#include "run/backends/compose/guest.h"
#include "run/plan/container_command.h"
#include "run/system.h"
#include "run/voidstar/voidstar.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

using Outcome = report::Span::Outcome;

constexpr std::string_view kServiceOutput = "output";

void set_mode(const std::string& path, mode_t mode) {
  checked(chmod(path.c_str(), mode), "set the mode of " + path);
}

// No other user of this machine may reach what the containers' users share.
std::string make_data_folder(const std::string& timeline) {
  std::string data = join_path(timeline, kDataFolder);
  make_folder(data);
  set_mode(data, 0700);
  return data;
}

// What a service has for all its starts.
struct ServiceContainer {
  ServiceContainer(const Container& container, const Docker& docker, const Helper& helper,
                   const TimelineProject& project, std::string voidstar_home, TimelineLogs& logs)
      : service(container.service),
        control(container, docker, helper, project),
        voidstar(std::move(voidstar_home), logs) {}

  const Service& service;
  ContainerControl control;
  VoidstarLog voidstar;
};

struct Running {
  std::string name;
  ServiceContainer* container = nullptr;
  SdkOutput sdk_output;
  // Of a command.
  Descriptor line{-1};
  Descriptor output{-1};
  bool is_killed = false;
  bool has_exited = false;

  [[nodiscard]] bool is_command() const { return static_cast<bool>(line); }
};

// `folder` is in the shared folder.
std::map<std::string, std::string> log_variables(std::string_view folder) {
  const std::string path = join_path(kSharedFolder, folder);
  return {{"ANTITHESIS_OUTPUT_DIR", path},
          {"ANTITHESIS_SDK_LOCAL_OUTPUT", join_path(path, kSdkPipe)}};
}

class ComposeBackend final : public Backend {
 public:
  ComposeBackend(const Session& session, const TimelineContext& context)
      : settings_(context.settings),
        parent_(context.parent),
        logs_(context.logs),
        data_(make_data_folder(logs_.folder())),
        helper_(context.folder.path(), data_),
        project_(session, context.number, data_) {
    write_file_atomically(library_path(), voidstar_library());
    set_mode(library_path(), 0755);
    json additions;
    for (const Container& declared : session.project().containers) {
      additions[declared.service.name] = add_container(declared, session.docker());
    }
    project_.create(helper_, additions);
    for (const auto& [name, space] : session.project().namespaces) {
      if (!space.is_held) continue;
      const std::string path = project_.container_path(TimelineProject::holder_of(name));
      const std::string action = "start the network of " + name;
      session.docker().call("POST " + path + "/start").require(action);
      join_network(helper_, name, space,
                   session.docker().call("GET " + path + "/json").require(action));
    }
    began_ = std::chrono::steady_clock::now();
  }

  [[nodiscard]] Seconds now() const override {
    return std::chrono::duration<Seconds>(std::chrono::steady_clock::now() - began_).count();
  }

  void wait(Seconds until, Listener& listener) override {
    std::vector<int> descriptors;
    for (const auto& [id, process] : processes_) {
      llvm::append_range(descriptors, process.is_command()
                                          ? std::vector{process.line.get(), process.output.get()}
                                          : process.container->control.descriptors());
      descriptors.push_back(process.sdk_output.terminal().get());
    }
    for (const auto& [name, container] : containers_)
      descriptors.push_back(container.voidstar.descriptor());
    if (until != kNever) llvm::append_range(descriptors, parent_.interrupts());
    auto watched = llvm::map_to_vector(descriptors, [](int each) { return pollfd{each, POLLIN}; });
    const double milliseconds = std::clamp(std::ceil((until - now()) * 1000), 0.0, 1000.0);
    poll(watched.data(), watched.size(), static_cast<int>(milliseconds));

    // Exits are looked for first, so that all that was written before one is read.
    std::map<ProcessId, int> ended;  // with a service's exit code
    for (auto& [id, process] : processes_) {
      if (process.is_command()) {
        if (is_readable(process.line)) ended[id] = 0;
      } else if (const std::optional<int> code = attend_service(id, process)) {
        ended[id] = *code;
      }
    }
    for (auto& [name, container] : containers_) container.voidstar.read();
    for (auto& [id, process] : processes_) read_output(id, process);
    for (auto& [name, container] : containers_) container.voidstar.deliver(now(), listener);
    for (auto& [id, process] : processes_) {
      process.sdk_output.read_terminal(logger(id, listener));
      process.sdk_output.read_file(logger(id, listener));
    }
    for (const auto& [id, code] : ended) take_exit(id, code, listener);
    if (!processes_.empty()) return;
    for (auto& [name, container] : containers_) container.voidstar.close();
  }

  [[nodiscard]] bool is_interrupted() const override {
    return setback_.has_value() || parent_.is_interrupted();
  }
  [[nodiscard]] std::optional<Setback> setback() const override { return setback_; }

  void start(const Start& start, const Service& service) override {
    (void)open_to_append(join_path(logs_.folder(), start.output));
    Running& process = add_process(start, service.name, service.name, kServiceOutput);
    process.container->voidstar.add_as_default(start.id, start.stream);
    process.container->control.start();
  }

  void start(const Start& start, const TestCommand& command) override {
    if (!std::exchange(has_started_commands_, true)) {
      for (auto& [name, container] : containers_) container.control.note_ports();
    }
    const auto [service, path] = running_place_of(command);
    const std::string folder = fmt::format("{}-{}", kServiceOutput, start.id);
    ServiceContainer& container = containers_.at(service);
    Running& process = add_process(start, command.name, service, folder);
    Packet order{{path, kStreamVariable + ('=' + container.voidstar.add(start.id, start.stream))}};
    for (const auto& [name, value] : log_variables(folder)) {
      order.words.push_back(fmt::format("{}={}", name, value));
    }
    order.descriptors.resize(2);
    std::tie(process.line, order.descriptors[0]) = message_pair();
    std::tie(process.output, order.descriptors[1]) = output_pipe();
    container.control.order(std::move(order));
  }

  [[nodiscard]] std::string container_of(ProcessId id) const override {
    return processes_.at(id).container->service.name;
  }

  [[nodiscard]] std::string last_lines_of(const std::string& output) const override {
    return logs_.last_lines_of(output);
  }

  void kill(ProcessId id) override {
    Running& process = processes_.at(id);
    process.is_killed = true;
    if (!process.is_command()) return process.container->control.kill();
    shutdown(process.line.get(), SHUT_WR);
    process.container->control.drop_withdrawn_orders();
  }

  void pause(ProcessId id, Listener& /*listener*/) override {
    const Running& process = processes_.at(id);
    if (!process.is_command()) process.container->control.pause();
  }

  void resume(ProcessId id) override { processes_.at(id).container->control.resume(); }

  void impose(const Fault& fault) override {
    if (fault.type == FaultType::kThrottle) {
      return containers_.at(fault.target).control.throttle(fault.effect.cpus);
    }
    cut_links_.insert(fault.effect.links.begin(), fault.effect.links.end());
    update_filters(fault);
  }

  void lift(const Fault& fault) override {
    if (fault.type == FaultType::kThrottle) return containers_.at(fault.target).control.throttle(0);
    for (const report::Link& link : fault.effect.links) cut_links_.erase(cut_links_.find(link));
    update_filters(fault);
  }

  // A container has no declared ports.
  [[nodiscard]] bool is_bound(const Service& /*service*/, uint16_t /*port*/) const override {
    return false;
  }
  [[nodiscard]] bool accepts(const Service& /*service*/, uint16_t /*port*/) const override {
    return false;
  }
  [[nodiscard]] Health health_of(const Service& service) override {
    return containers_.at(service.name).control.health(now());
  }
  [[nodiscard]] bool is_back(const Service& service) override {
    return containers_.at(service.name).control.is_back(now());
  }

  std::vector<Seconds> take_quiet_requests() override {
    std::ranges::move(std::exchange(new_callers_, {}), std::back_inserter(waiting_callers_));
    return std::exchange(quiet_requests_, {});
  }
  void confirm_quiet_requests() override {
    for (const Descriptor& caller : std::exchange(waiting_callers_, {}))
      send_words(caller, {"done"});
  }

 private:
  [[nodiscard]] std::string library_path() const { return join_path(data_, "@libvoidstar.so"); }

  // A service that only prepares something often has the image of the one that stays.
  [[nodiscard]] std::pair<std::string, std::string> running_place_of(
      const TestCommand& command) const {
    const auto is_gone = [&](const TestCommand& each) {
      return containers_.at(place_of(each).first).control.has_finished_for_good();
    };
    if (!is_gone(command)) return place_of(command);
    for (const TestTemplate& test_template : settings_.templates) {
      for (const TestCommand& other : test_template.commands) {
        if (place_of(other).second == place_of(command).second && !is_gone(other)) {
          return place_of(other);
        }
      }
    }
    throw Error(fmt::format(
        "the service {} has exited, so its commands cannot run; give it a command that keeps it up",
        place_of(command).first));
  }

  // Gives what the service's definition gains.
  json add_container(const Container& declared, const Docker& docker) {
    const std::string& name = declared.service.name;
    const std::string script = join_path(project_.shared_folder(name), kStopFaults);
    write_file_atomically(script, stop_faults_script());
    set_mode(script, 0755);
    set_mode(project_.shared_folder(name), 0755);
    const ServiceContainer& container =
        containers_
            .try_emplace(name, declared, docker, helper_, project_,
                         join_path(data_, "@voidstar-" + name), logs_)
            .first->second;
    json additions = {{"volumes", json::array()}, {"environment", log_variables(kServiceOutput)}};
    additions["environment"]["ANTITHESIS_STOP_FAULTS"] = join_path(kSharedFolder, kStopFaults);
    if (settings_.voidstar == Voidstar::kOurs) {
      additions["volumes"] =
          json::array({bind_of(library_path(), kVoidstarPath, true),
                       bind_of(container.voidstar.folder(), kVoidstarFolder, false)});
    }
    return additions;
  }

  Running& add_process(const Start& start, const std::string& name, const std::string& service,
                       std::string_view folder) {
    const std::string path = join_path(project_.shared_folder(service), folder);
    Running process{name, &containers_.at(service),
                    SdkOutput(path, logs_, join_path(kSharedFolder, folder))};
    set_mode(path, 0777);
    set_mode(join_path(path, report::kSdkLog), 0666);
    set_mode(join_path(path, kSdkPipe), 0666);
    logs_.begin_output(start.id, start.output);
    return processes_.emplace(start.id, std::move(process)).first->second;
  }

  // A command's hit follows what was printed before it. A service's output comes by way of the
  // engine, and may lag.
  std::function<void(const report::Record&)> logger(ProcessId id, Listener& listener) {
    return [this, id, &listener](const report::Record& record) {
      if (record.hit) read_output(id, processes_.at(id));
      listener.logged(id, record, now());
    };
  }

  void print(ProcessId id, Running& process, std::string_view text) {
    logs_.print(id, now(), text);
    process.sdk_output.note_printed(text);
    if (settings_.voidstar == Voidstar::kOurs && !setback_ && shows_refusal_of_voidstar(text)) {
      setback_ = {Setback::Type::kRefusesVoidstar, process.name};
    }
  }

  std::optional<int> attend_service(ProcessId id, Running& process) {
    return process.container->control.attend(
        {.printed = [&](std::string_view text) { print(id, process, text); },
         .asked_for_quiet =
             [&](Seconds length, Descriptor caller) {
               quiet_requests_.push_back(length);
               new_callers_.push_back(std::move(caller));
             }});
  }

  void read_output(ProcessId id, Running& process) {
    if (!process.output) return;
    const ssize_t size = read(process.output.get(), buffer_.data(), buffer_.size());
    if (size == 0) process.output = Descriptor();
    if (size > 0) print(id, process, {buffer_.data(), static_cast<size_t>(size)});
  }

  void take_exit(ProcessId id, int code, Listener& listener) {
    Running& process = processes_.at(id);
    Exit exit = process.is_killed ? Exit{Outcome::kStopped} : Exit{Outcome::kExited, code};
    int status = 0;
    const bool has_status =
        process.is_command() &&
        !llvm::StringRef(receive_message(process.line)).getAsInteger(10, status);
    if (process.is_command()) {
      const bool is_sigkill = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
      // With no status, its container has ended.
      exit = !has_status ||
                     (is_sigkill && (process.is_killed || process.container->control.is_killed()))
                 ? Exit{Outcome::kStopped}
             : WIFEXITED(status) ? Exit{Outcome::kExited, WEXITSTATUS(status)}
                                 : Exit{Outcome::kSignaled, WTERMSIG(status)};
    }
    if (!std::exchange(process.has_exited, true)) {
      if (exit.outcome != Outcome::kStopped) process.sdk_output.note_own_exit(logger(id, listener));
      listener.exited(id, exit);
    }
    if (has_status) return;
    process.sdk_output.close(/*was_killed=*/true, logger(id, listener));
    const Remains remains{.has_output = logs_.end_output(id) || !process.is_command()};
    const auto last = processes_.extract(id);
    listener.gone(id, remains);
    process.sdk_output.require_no_refusal(process.name);
  }

  void update_filters(const Fault& changed) {
    std::map<std::string, std::set<std::string>> senders;
    for (const auto& [from, to] : changed.effect.links)
      senders[containers_.at(to).service.network_namespace];
    for (const auto& [from, to] : cut_links_) {
      const auto found = senders.find(containers_.at(to).service.network_namespace);
      if (found != senders.end())
        found->second.insert(containers_.at(from).service.network_namespace);
    }
    for (const auto& [receiver, names] : senders)
      helper_.drop(receiver, {names.begin(), names.end()});
  }

  const Settings& settings_;
  const Parent& parent_;
  TimelineLogs& logs_;
  std::string data_;
  Helper helper_;  // outlives the containers, whose files it then hands back
  TimelineProject project_;
  std::map<std::string, ServiceContainer> containers_;
  std::optional<Setback> setback_;
  std::string buffer_ = std::string(size_t{1} << 20, '\0');  // takes all that a pipe holds
  std::map<ProcessId, Running> processes_;
  std::multiset<report::Link> cut_links_;
  bool has_started_commands_ = false;
  std::vector<Seconds> quiet_requests_;
  std::vector<Descriptor> new_callers_;
  std::vector<Descriptor> waiting_callers_;
  std::chrono::steady_clock::time_point began_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Session& session, const TimelineContext& context) {
  return std::make_unique<ComposeBackend>(session, context);
}

}  // namespace assertcat::run::compose

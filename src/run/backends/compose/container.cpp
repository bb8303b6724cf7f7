#include "run/backends/compose/container.h"

#include <poll.h>
#include <sys/socket.h>

#include <fmt/core.h>

#include "run/backends/common/quiet_requests.h"
#include "run/backends/compose/guest.h"
#include "run/system.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

constexpr Seconds kHealthInterval = 0.1;
constexpr int kCannotStart = 125;           // as `docker run` exits
constexpr int kDefaultCpuPeriod = 100'000;  // in microseconds
constexpr std::string_view kRunHook = "run a post_start hook of";

Instance instance_of(const json& inspected) {
  return {inspected.at("Id"), inspected.at("State").at("Pid")};
}

bool has_news(const Descriptor& descriptor) { return descriptor && is_readable(descriptor); }

}  // namespace

void join_network(const Helper& helper, const std::string& name, const NetworkNamespace& space,
                  const json& inspected) {
  Words addresses;
  for (const auto& [network, endpoint] : space.endpoints) {
    for (const std::string& address : endpoint.addresses) {
      addresses.insert(addresses.end(), {network, address});
    }
  }
  helper.join(name, instance_of(inspected), addresses);
}

ContainerControl::ContainerControl(const Container& container, const Docker& docker,
                                   const Helper& helper, const TimelineProject& project)
    : container_(container),
      namespace_(project.namespace_of(container)),
      docker_(docker),
      helper_(helper),
      path_(project.container_path(container.service.name)),
      socket_path_(join_path(project.shared_folder(container.service.name), kControlSocket)),
      listener_(listen_at(socket_path_)) {}

json ContainerControl::inspect() const {
  return docker_.call("GET " + path_ + "/json").require("inspect " + container_.service.name);
}

// A container may end at any moment, and the engine hears of it a little later.
void ContainerControl::require_unless_ended(Reply reply, std::string_view verb) const {
  constexpr int kPatienceMilliseconds = 5000;
  if (reply.is_ok()) return;
  const Descriptor ending = docker_.stream("POST " + path_ + "/wait", "wait for a container");
  pollfd ended{ending.get(), POLLIN};
  if (poll(&ended, 1, kPatienceMilliseconds) > 0) return;
  std::move(reply).require(fmt::format("{} {}", verb, container_.service.name));
}

void ContainerControl::start() {
  output_.emplace(docker_.stream("POST " + path_ + "/attach?stream=1&stdout=1&stderr=1",
                                 "read the output of " + container_.service.name),
                  member(container_.definition, "tty") == true);
  starting_ = docker_.send("POST " + path_ + "/start");
  is_killed_ = false;
}

void ContainerControl::kill() {
  is_killed_ = true;
  if (!instance_) return open_gate();
  note_ports();
  killing_ = docker_.send("POST " + path_ + "/kill");
}

// One that has not passed the gate is kept there.
void ContainerControl::pause() {
  if (is_killed_ || std::exchange(is_paused_, true) || !instance_) return;
  require_unless_ended(docker_.call("POST " + path_ + "/pause"), "pause");
}

void ContainerControl::resume() {
  if (!std::exchange(is_paused_, false)) return;
  if (instance_) require_unless_ended(docker_.call("POST " + path_ + "/unpause"), "resume");
  open_gate();
  pass_orders();
}

void ContainerControl::throttle(double cpus) {
  json limits = cpu_limits_;
  if (cpus > 0) {
    // The engine takes either kind of limit, but not both.
    const json own = inspect().at("HostConfig");
    const int64_t quota = own.value("CpuQuota", int64_t{0});
    const int64_t period = own.value("CpuPeriod", int64_t{0});
    if (const int64_t nano = own.value("NanoCpus", int64_t{0}); nano > 0) {
      cpu_limits_ = {{"NanoCpus", nano}};
      limits = {{"NanoCpus", std::llround(cpus * 1e9)}};
    } else {
      cpu_limits_ = {{"CpuQuota", quota > 0 ? quota : -1}};
      limits = {
          {"CpuQuota",
           std::max(1000LL, std::llround(cpus * static_cast<double>(
                                                    period > 0 ? period : kDefaultCpuPeriod)))}};
    }
  }
  require_unless_ended(docker_.call("POST " + path_ + "/update", limits), "throttle");
}

void ContainerControl::order(Packet order) {
  orders_.push_back(std::move(order));
  pass_orders();
}

void ContainerControl::drop_withdrawn_orders() {
  std::erase_if(orders_, [](const Packet& order) { return is_readable(order.descriptors[0]); });
}

void ContainerControl::pass_orders() {
  if (orders_.empty()) return;
  for (; agent_ && !orders_.empty(); orders_.pop_front()) {
    const auto& [words, descriptors] = orders_.front();
    if (send_words(agent_, words, std::array{descriptors[0].get(), descriptors[1].get()})) continue;
    agent_ = Descriptor();
    break;
  }
  if (agent_ || awaits_agent_ || !instance_ || is_paused_ || is_killed_) return;
  start_agent();
}

void ContainerControl::start_agent() {
  Reply reply = docker_.call("POST " + path_ + "/exec",
                             {{"Cmd", json::array({kProgram, kGuestCommand, kAgentRole})}});
  if (reply.is_ok()) {
    reply = docker_.call("POST /exec/" + text_at(reply.body, "Id") + "/start", {{"Detach", true}});
  }
  awaits_agent_ = true;
  require_unless_ended(std::move(reply), "start commands in");
}

void ContainerControl::start_next_hook() {
  if (hooks_done_ == container_.post_start.size()) return;
  const json& hook = container_.post_start[hooks_done_];
  Words variables;
  for (const auto& [name, value] : member(hook, "environment").items()) {
    if (value.is_string()) variables.push_back(name + '=' + value.get<std::string>());
  }
  Reply reply =
      docker_.call("POST " + path_ + "/exec", {{"Cmd", member(hook, "command")},
                                               {"User", text_at(hook, "user")},
                                               {"WorkingDir", text_at(hook, "working_dir")},
                                               {"Privileged", member(hook, "privileged") == true},
                                               {"Env", variables},
                                               {"AttachStdout", true},
                                               {"AttachStderr", true}});
  if (!reply.is_ok()) return require_unless_ended(std::move(reply), kRunHook);
  hook_path_ = "/exec/" + text_at(reply.body, "Id");
  hook_.emplace(
      docker_.stream("POST " + hook_path_ + "/start",
                     fmt::format("{} {}", kRunHook, container_.service.name), {{"Detach", false}}),
      /*is_terminal=*/false);
}

void ContainerControl::attend_hook(const Events& events) {
  if (!hook_ || !is_readable(hook_->stream())) return;
  if (const std::optional<std::string> text = hook_->read_some()) return events.printed(*text);
  hook_.reset();
  const json code = member(docker_.call("GET " + hook_path_ + "/json").body, "ExitCode");
  if (code != 0) {
    return require_unless_ended({500, {{"message", "it exited with code " + code.dump()}}},
                                kRunHook);
  }
  ++hooks_done_;
  start_next_hook();
}

std::vector<int> ContainerControl::descriptors() const {
  std::vector<int> all = {listener_.get(), starting_.get(), ending_.get()};
  if (output_) all.push_back(output_->stream().get());
  if (hook_) all.push_back(hook_->stream().get());
  for (const Descriptor& caller : callers_) all.push_back(caller.get());
  return all;
}

std::optional<int> ContainerControl::attend(const Events& events) {
  if (has_news(starting_)) {
    const Reply reply = Docker::receive(std::exchange(starting_, Descriptor()));
    if (!reply.is_ok()) {
      events.printed(text_at(reply.body, "message") + '\n');
      output_.reset();
      return kCannotStart;
    }
  }
  take_calls(events);
  open_gate();
  pass_orders();
  attend_hook(events);
  if (output_ && is_readable(output_->stream())) {
    if (const std::optional<std::string> text = output_->read_some()) {
      events.printed(*text);
    } else {
      output_.reset();
      ending_ = docker_.stream("POST " + path_ + "/wait", "wait for a container");
    }
  }
  return !starting_ && has_news(ending_) ? std::optional(finish()) : std::nullopt;
}

void ContainerControl::take_calls(const Events& events) {
  while (is_readable(listener_)) {
    callers_.emplace_back(
        checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "hear from a container"));
  }
  for (Descriptor& caller : std::exchange(callers_, {})) {
    if (!is_readable(caller)) {
      callers_.push_back(std::move(caller));
      continue;
    }
    const Words words = receive_words(caller).words;
    if (words.empty()) continue;
    if (words[0] == kGateRole) {
      gate_ = std::move(caller);
    } else if (words[0] == kAgentRole) {
      agent_ = std::move(caller);
      awaits_agent_ = false;
    } else if (const std::optional<Seconds> length = quiet_length(words.back())) {
      events.asked_for_quiet(*length, std::move(caller));
    }
  }
}

// The engine gives the first process's id only once it has answered the order to start.
void ContainerControl::open_gate() {
  if (is_killed_) gate_ = Descriptor();
  if (!gate_ || starting_ || is_paused_) return;
  const json inspected = inspect();
  for (const auto& [network, how] : member(inspected["NetworkSettings"], "Networks").items()) {
    if (network == "none" || network.starts_with(kNamePrefix)) continue;
    throw Error(fmt::format("Compose put {} on the network {}, which is not the run's",
                            container_.service.name, network));
  }
  if (!namespace_.is_held) join_network(helper_, container_.service.name, namespace_, inspected);
  instance_ = instance_of(inspected);
  has_health_check_ = !member(inspected["State"], "Health").is_null();
  health_ = Health::kRunning;
  send_words(std::exchange(gate_, Descriptor()), {"go"});
  if (container_.service.holds_commands) start_agent();
  start_next_hook();
}

int ContainerControl::finish() {
  const int code =
      Docker::read_body(std::exchange(ending_, Descriptor())).value("StatusCode", kCannotStart);
  if (!namespace_.is_held) helper_.leave(container_.service.name);
  instance_.reset();
  hook_.reset();
  killing_ = Descriptor();
  gate_ = Descriptor();
  agent_ = Descriptor();
  awaits_agent_ = is_paused_ = false;
  health_ = Health::kStarting;
  has_finished_for_good_ =
      code == 0 && !is_killed_ && container_.service.restart != Restart::kAlways;
  if (has_finished_for_good_) orders_.clear();
  return code;
}

Health ContainerControl::health(Seconds now) {
  if (hook_) return Health::kStarting;
  if (!instance_ || !has_health_check_ || now < next_look_) return health_;
  next_look_ = now + kHealthInterval;
  const std::string status = text_at(member(inspect()["State"], "Health"), "Status");
  health_ = status == "healthy"     ? Health::kHealthy
            : status == "unhealthy" ? Health::kUnhealthy
                                    : Health::kRunning;
  return health_;
}

void ContainerControl::note_ports() {
  if (instance_) ports_ = std::max(ports_, helper_.listening_sockets(*instance_));
}

bool ContainerControl::is_back(Seconds now) {
  if (!instance_) return false;
  if (has_health_check_) return health(now) == Health::kHealthy;
  return ports_ > 0 && helper_.listening_sockets(*instance_) >= ports_;
}

}  // namespace assertcat::run::compose

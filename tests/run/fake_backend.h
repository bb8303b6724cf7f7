// A backend with no process and no real time: each program follows a script, and the clock jumps
// to whatever happens next.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <gtest/gtest.h>

#include "run/engine/backend.h"
#include "support/error.h"

namespace assertcat::run {

// Times count from the program's start.
struct Script {
  Seconds exits = kNever;
  int code = 0;
  Seconds opens_ports = kNever;
  Seconds loads_sdk = kNever;
  Seconds sends_setup = kNever;
  Seconds fails_assertion = kNever;
  std::optional<Seconds> stops_faults;  // for this long, as it starts
  bool leaves_process = false;
  bool cannot_start = false;
};

class FakeBackend final : public Backend {
 public:
  struct Process {
    std::string name;
    Script script;
    Seconds start = 0;
    bool is_killed = false;
    bool is_paused = false;
  };

  std::map<std::string, Script> scripts;  // by the name of a command or service
  Seconds interrupt = kNever;

  std::map<ProcessId, Process> processes;
  std::set<Fault> imposed;
  size_t most_processes = 0;
  // For each start of a command, and each confirmed request: whether any fault was in force.
  std::map<std::string, std::set<bool>> met_fault;

  [[nodiscard]] Seconds now() const override { return now_; }
  [[nodiscard]] bool is_interrupted() const override { return now_ >= interrupt; }

  void wait(Seconds until, Listener& listener) override {
    for (const auto& [id, process] : processes) until = std::min(until, next_event_of(process));
    if (!requests_.empty()) until = now_;
    if (until > 1000) throw Error("the timeline is stuck");
    now_ = std::max(now_, until);
    for (auto next = processes.begin(); next != processes.end();) play((next++)->first, listener);
  }

  void start(const Start& start, const Service& service) override {
    launch(start.id, service.name);
    down_.erase(service.name);
    services_.insert(service.name);
  }
  void start(const Start& start, const TestCommand& command) override {
    met_fault[command.name].insert(has_fault());
    launch(start.id, command.name);
  }
  [[nodiscard]] std::string last_lines_of(const std::string& output) const override {
    return "the end of " + output;
  }

  void kill(ProcessId id) override {
    Process& process = processes.at(id);
    process.is_killed = true;
    if (services_.contains(process.name)) down_.insert(process.name);
  }
  void pause(ProcessId id, Listener& /*listener*/) override { processes.at(id).is_paused = true; }
  void resume(ProcessId id) override { processes.at(id).is_paused = false; }
  void impose(const Fault& fault) override { EXPECT_TRUE(imposed.insert(fault).second); }
  void lift(const Fault& fault) override { EXPECT_EQ(imposed.erase(fault), 1); }

  [[nodiscard]] bool is_bound(const Service& service, uint16_t /*port*/) const override {
    return std::ranges::any_of(processes, [&](const auto& entry) {
      const Process& process = entry.second;
      return process.name == service.name && process.start + process.script.opens_ports <= now_;
    });
  }
  [[nodiscard]] bool accepts(const Service& service, uint16_t port) const override {
    return is_bound(service, port) && std::ranges::none_of(imposed, [&](const Fault& fault) {
             return fault.effect.port == port;
           });
  }
  [[nodiscard]] Health health_of(const Service& service) override {
    return is_bound(service, 0) ? Health::kHealthy : Health::kRunning;
  }

  std::vector<Seconds> take_quiet_requests() override {
    is_request_pending_ |= !requests_.empty();
    return std::exchange(requests_, {});
  }
  void confirm_quiet_requests() override {
    if (std::exchange(is_request_pending_, false)) met_fault["quiet"].insert(has_fault());
  }

 private:
  void launch(ProcessId id, const std::string& name) {
    const Script& script = scripts.at(name);
    if (script.cannot_start) throw Error("cannot start " + name);
    EXPECT_TRUE(processes.emplace(id, Process{name, script, now_}).second);
    most_processes = std::max(most_processes, processes.size());
    if (script.stops_faults) requests_.push_back(*script.stops_faults);
  }

  [[nodiscard]] bool has_fault() const {
    return !imposed.empty() || !down_.empty() ||
           std::ranges::any_of(processes, [](const auto& entry) { return entry.second.is_paused; });
  }

  [[nodiscard]] Seconds next_event_of(const Process& process) const {
    if (process.is_killed) return now_;
    if (process.is_paused) return kNever;
    const Script& script = process.script;
    return process.start +
           std::min({script.exits, script.loads_sdk, script.sends_setup, script.fails_assertion});
  }

  void play(ProcessId id, Listener& listener) {
    using enum report::Span::Outcome;
    using Type = report::Record::Type;
    Process& process = processes.at(id);
    const auto happens = [&](Seconds& time) {
      const bool is_due = !process.is_killed && !process.is_paused && process.start + time <= now_;
      if (is_due) time = kNever;
      return is_due;
    };
    Script& script = process.script;
    if (happens(script.loads_sdk)) listener.logged(id, {.type = Type::kOtherSdkRecord}, now_);
    if (happens(script.sends_setup)) listener.logged(id, {.type = Type::kSetupComplete}, now_);
    if (happens(script.fails_assertion)) {
      listener.logged(id, {.type = Type::kAssertion, .hit = true, .message = "\"funds\""}, now_);
    }
    if (happens(script.exits)) {
      listener.exited(id, {kExited, script.code});
      if (script.leaves_process) return;
    } else if (process.is_killed) {
      listener.exited(id, {kStopped});
    } else {
      return;
    }
    processes.erase(id);
    listener.gone(id, {.has_output = true});
  }

  Seconds now_ = 0;
  std::set<std::string> services_;
  std::set<std::string> down_;
  std::vector<Seconds> requests_;
  bool is_request_pending_ = false;
};

}  // namespace assertcat::run

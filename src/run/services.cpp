#include "run/services.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "fs/path.h"
#include "run/ports.h"
#include "run/system.h"
#include "support/error.h"

namespace assertcat::run {
namespace {

// Keeps a service that cannot start from spinning.
constexpr Seconds kDelayAfterCrash = 0.5;
// A health check may import much else first, while the services that it checks open their ports.
constexpr Seconds kTimeToLoadSdk = 5;

bool ports_accept(const Service& service) {
  return std::ranges::all_of(service.ports, port_accepts);
}

}  // namespace

Services::Services(const Settings& settings, Stage& stage, const PrivateNetwork* network)
    : settings_(settings), stage_(stage), network_(network) {
  for (const Service& service : settings.services) {
    states_.push_back({.service = &service, .awaits_restart = true});
    for (const uint16_t port : service.ports) {
      if (!is_port_taken(port)) continue;
      throw Error(fmt::format(
          "port {} of the service {} is in use already, so commands would reach another program",
          port, service.name));
    }
  }
}

void Services::tend() {
  for (State& state : states_) {
    if (state.is_held_down || is_up(state)) continue;
    const Span* last = state.life ? &stage_.span(*state.life) : nullptr;
    const bool has_crashed = last != nullptr && last->failed() && last->completed();
    const bool is_due = has_crashed && stage_.now() >= last->end + kDelayAfterCrash;
    if (state.awaits_restart || (is_due && setup_time_ != kNever)) start(state);
  }
}

void Services::start(State& state) {
  const Service& service = *state.service;
  const std::string data = join_path(stage_.folder(), "data/" + service.name);
  make_folder(data);
  state.announces_setup |= state.life && stage_.saw_setup_complete_from(*state.life);
  state.life = stage_.start({.type = Span::Type::kService,
                             .name = service.name,
                             .arguments = {"/bin/sh", "-c", service.command},
                             .working_folder = settings_.start_folder,
                             .data_folder = data});
  state.awaits_restart = false;
  ++state.starts;
}

void Services::apply(const FaultChange& change) {
  const auto& [fault, begins] = change;
  State& state = states_[fault.service];
  if (!begins) {
    const auto begun = fault_spans_.extract(fault);
    if (!begun) return;
    stage_.span(begun.mapped()).end = stage_.now();
  } else if (fault.type != FaultType::kNetwork && (!is_up(state) || state.awaits_restart)) {
    return;
  }
  Span::Type type = Span::Type::kNetwork;
  if (fault.type == FaultType::kNetwork) {
    begins ? network_->cut(fault.port) : network_->mend(fault.port);
  } else if (fault.type == FaultType::kPause) {
    type = Span::Type::kPause;
    begins ? stage_.pause(*state.life) : stage_.resume(*state.life);
  } else {
    type = Span::Type::kKill;
    if (begins) {
      const std::set<uint16_t>& ports = state.service->ports;
      state.has_opened_ports |= !ports.empty() && std::ranges::all_of(ports, is_port_taken);
      stage_.kill(*state.life);
    }
    state.is_held_down = begins;
    state.awaits_restart = true;
  }
  if (begins) fault_spans_[fault] = stage_.begin_span(type, state.service->name);
}

bool Services::have_set_up() {
  const auto has_ports = [](const State& state) { return !state.service->ports.empty(); };
  const bool any_ports = std::ranges::any_of(states_, has_ports);
  // Each probe is a connection that the service sees, so none is made in vain.
  const auto first_closed = [&] {
    return std::ranges::find_if_not(
        states_, [](const State& state) { return ports_accept(*state.service); });
  };
  const bool are_open = any_ports && !awaits_setup_complete() && first_closed() == states_.end();
  // What a service logged before it opened its port counts.
  if (are_open) stage_.wait(0);
  const bool is_announced = settings_.ready != Ready::kPorts && stage_.saw_setup_complete();
  if (is_announced || (are_open && !awaits_setup_complete())) {
    went_by_ports_ = !is_announced;
    setup_time_ = stage_.now();
    const bool all_opened = are_open || first_closed() == states_.end();
    for (State& state : states_) state.has_opened_ports = has_ports(state) && all_opened;
    return true;
  }
  const bool any_up = std::ranges::any_of(states_, [&](const State& each) { return is_up(each); });
  for (const State& state : states_) {
    const Span& life = stage_.span(*state.life);
    if (is_up(state) || (any_up && !life.failed() && !has_ports(state))) continue;
    fail_setup(state, life.ending() + " before setup was complete");
  }
  if (stage_.now() < settings_.setup_timeout) return false;
  const std::string limit = fmt::format("within {:g} s (--setup-timeout)", settings_.setup_timeout);
  const auto closed = first_closed();
  if (closed == states_.end()) {
    // The one that was meant to send it, as far as can be told.
    const auto sender = std::ranges::min_element(states_, {}, [&](const State& state) {
      return std::pair(!stage_.saw_sdk_record_from(*state.life), has_ports(state));
    });
    fail_setup(*sender,
               fmt::format("did not send setup_complete {}; if no service ever does, {}", limit,
                           any_ports ? "give --ready ports" : "name their ports with --port"));
  }
  const auto port = std::ranges::find_if_not(closed->service->ports, port_accepts);
  fail_setup(
      *closed,
      fmt::format("has not opened port {}{} {}", port != closed->service->ports.end() ? *port : 0,
                  stage_.saw_setup_complete() ? "" : " or sent setup_complete", limit));
}

bool Services::awaits_setup_complete() const {
  if (settings_.ready == Ready::kSetup || settings_.ready == Ready::kPorts) {
    return settings_.ready == Ready::kSetup;
  }
  const bool is_early = settings_.ready == Ready::kUnknown &&
                        stage_.now() < std::min(kTimeToLoadSdk, settings_.setup_timeout / 2);
  return std::ranges::any_of(states_, [&](const State& state) {
    return stage_.saw_sdk_record_from(*state.life) ||
           (is_early && is_up(state) && state.service->ports.empty());
  });
}

bool Services::announced_setup_late() const {
  return settings_.ready != Ready::kPorts && went_by_ports_ &&
         std::ranges::any_of(states_, [&](const State& state) {
           return state.announces_setup || stage_.saw_setup_complete_from(*state.life);
         });
}

bool Services::have_restarted() const {
  return std::ranges::none_of(states_, &State::awaits_restart);
}

bool Services::have_recovered(Seconds since) {
  bool all = true;
  for (State& state : states_) {
    if (state.awaits_restart) return false;
    const Span& life = stage_.span(*state.life);
    if (!is_up(state)) {
      // One that crashed gets one more try; it has failed its property already.
      all &= !life.failed() || life.end > since;
    } else if (!is_ready_again(state)) {
      all = false;
      if (stage_.now() > since + settings_.setup_timeout) {
        stage_.kill(*state.life, Span::Outcome::kTimedOut);
      }
    }
  }
  return all;
}

bool Services::is_up(const State& state) const {
  return state.life && !stage_.has_ended(*state.life);
}

bool Services::is_ready_again(const State& state) const {
  if (!state.service->ports.empty() && ports_accept(*state.service)) return true;
  if (state.has_opened_ports) return false;
  if (state.starts == 1 || stage_.saw_setup_complete_from(*state.life)) return true;
  // Nothing obliges it to say so again, so it gets a few times as long as the first start took.
  const bool may_signal = state.announces_setup || !state.service->ports.empty();
  const Seconds patience =
      std::min(3 * setup_time_ + (may_signal ? 3 : 0.25), settings_.setup_timeout / 2);
  return stage_.now() > stage_.span(*state.life).start + patience;
}

void Services::fail_setup(const State& state, std::string_view what) const {
  std::string text = fmt::format("the service {} {}. Its output is in {}", state.service->name,
                                 what, join_path(stage_.folder(), stage_.span(*state.life).output));
  const std::string tail = stage_.tail_of(*state.life);
  if (!tail.empty()) text += ", and ends: " + tail.substr(tail.rfind('\n') + 1);
  throw Error(text);
}

}  // namespace assertcat::run

#include "run/engine/services.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "support/error.h"

namespace assertcat::run {
namespace {

// Keeps a service that cannot start from spinning.
constexpr Seconds kDelayAfterCrash = 0.5;
// A health check may import much else first, while the services that it checks open their ports.
constexpr Seconds kTimeToLoadSdk = 5;

}  // namespace

Services::Services(const Settings& settings, Backend& backend, Recorder& recorder,
                   Processes& processes)
    : settings_(settings), backend_(backend), recorder_(recorder), processes_(processes) {
  for (const Service& service : settings.services) {
    states_.push_back({.service = &service, .awaits_restart = true});
    for (const uint16_t port : service.ports) {
      if (!backend.is_bound(service, port)) continue;
      throw Error(fmt::format(
          "port {} of the service {} is in use already, so commands would reach another program",
          port, service.name));
    }
  }
}

void Services::tend() {
  for (State& state : states_) {
    if (state.is_held_down || is_up(state)) continue;
    const Span* last = state.life ? &recorder_.span(*state.life) : nullptr;
    const bool has_crashed = last != nullptr && last->failed() && last->completed();
    const bool is_due = has_crashed && backend_.now() >= last->end + kDelayAfterCrash;
    if (state.awaits_restart || (is_due && setup_time_ != kNever)) start(state);
  }
}

void Services::start(State& state) {
  state.announces_setup |= state.life && recorder_.saw_setup_complete_from(*state.life);
  state.life = processes_.start(*state.service);
  state.awaits_restart = false;
  ++state.starts;
}

void Services::apply(const FaultChange& change) {
  const auto& [fault, begins] = change;
  State& state = states_[fault.service];
  if (!begins) {
    const auto begun = fault_spans_.extract(fault);
    if (!begun) return;
    recorder_.end_span(begun.mapped());
  } else if (fault.type != FaultType::kNetwork && (!is_up(state) || state.awaits_restart)) {
    return;
  }
  Span::Type type = Span::Type::kNetwork;
  if (fault.type == FaultType::kNetwork) {
    begins ? backend_.cut(*state.service, fault.port) : backend_.mend(*state.service, fault.port);
  } else if (fault.type == FaultType::kPause) {
    type = Span::Type::kPause;
    begins ? processes_.pause(*state.life) : processes_.resume(*state.life);
  } else {
    type = Span::Type::kKill;
    if (begins) {
      const std::set<uint16_t>& ports = state.service->ports;
      state.has_opened_ports |= !ports.empty() && std::ranges::all_of(ports, [&](uint16_t port) {
        return backend_.is_bound(*state.service, port);
      });
      processes_.kill(*state.life);
    }
    state.is_held_down = begins;
    state.awaits_restart = true;
  }
  if (begins) fault_spans_[fault] = recorder_.begin_span(type, state.service->name);
}

bool Services::have_set_up() {
  // Each probe is a connection that the service sees, so none is made in vain.
  const bool are_open = std::ranges::any_of(states_, &State::has_ports) &&
                        !awaits_setup_complete() && first_closed() == nullptr;
  // What a service logged before it opened its port counts.
  if (are_open) processes_.wait(0);
  const bool is_announced = settings_.ready != Ready::kPorts && recorder_.saw_setup_complete();
  if (!is_announced && (!are_open || awaits_setup_complete())) {
    require_that_setup_can_complete();
    return false;
  }
  went_by_ports_ = !is_announced;
  setup_time_ = backend_.now();
  const bool all_opened = are_open || first_closed() == nullptr;
  for (State& state : states_) state.has_opened_ports = state.has_ports() && all_opened;
  return true;
}

void Services::require_that_setup_can_complete() const {
  const bool any_up = std::ranges::any_of(states_, [&](const State& each) { return is_up(each); });
  for (const State& state : states_) {
    const Span& life = recorder_.span(*state.life);
    if (is_up(state) || (any_up && !life.failed() && !state.has_ports())) continue;
    fail_setup(state, life.ending() + " before setup was complete");
  }
  if (backend_.now() < settings_.setup_timeout) return;
  const std::string limit = fmt::format("within {:g} s (--setup-timeout)", settings_.setup_timeout);
  if (const State* closed = first_closed()) {
    fail_setup(*closed,
               fmt::format("has not opened port {}{} {}", closed_port_of(*closed).value_or(0),
                           recorder_.saw_setup_complete() ? "" : " or sent setup_complete", limit));
  }
  // The one that was meant to send it, as far as can be told.
  const auto sender = std::ranges::min_element(states_, {}, [&](const State& state) {
    return std::pair(!recorder_.saw_sdk_record_from(*state.life), state.has_ports());
  });
  const bool any_ports = std::ranges::any_of(states_, &State::has_ports);
  fail_setup(*sender,
             fmt::format("did not send setup_complete {}; if no service ever does, {}", limit,
                         any_ports ? "give --ready ports" : "name their ports with --port"));
}

std::optional<uint16_t> Services::closed_port_of(const State& state) const {
  for (const uint16_t port : state.service->ports) {
    if (!backend_.accepts(*state.service, port)) return port;
  }
  return std::nullopt;
}

const Services::State* Services::first_closed() const {
  for (const State& state : states_) {
    if (closed_port_of(state)) return &state;
  }
  return nullptr;
}

bool Services::awaits_setup_complete() const {
  if (settings_.ready == Ready::kSetup || settings_.ready == Ready::kPorts) {
    return settings_.ready == Ready::kSetup;
  }
  const bool is_early = settings_.ready == Ready::kUnknown &&
                        backend_.now() < std::min(kTimeToLoadSdk, settings_.setup_timeout / 2);
  return std::ranges::any_of(states_, [&](const State& state) {
    return recorder_.saw_sdk_record_from(*state.life) ||
           (is_early && is_up(state) && !state.has_ports());
  });
}

bool Services::announced_setup_late() const {
  return settings_.ready != Ready::kPorts && went_by_ports_ &&
         std::ranges::any_of(states_, [&](const State& state) {
           return state.announces_setup || recorder_.saw_setup_complete_from(*state.life);
         });
}

bool Services::have_restarted() const {
  return std::ranges::none_of(states_, &State::awaits_restart);
}

bool Services::have_recovered(Seconds since) {
  bool all = true;
  for (State& state : states_) {
    if (state.awaits_restart) return false;
    const Span& life = recorder_.span(*state.life);
    if (!is_up(state)) {
      // One that crashed gets one more try; it has failed its property already.
      all &= !life.failed() || life.end > since;
    } else if (!is_ready_again(state)) {
      all = false;
      if (backend_.now() > since + settings_.setup_timeout) {
        processes_.kill(*state.life, Span::Outcome::kTimedOut);
      }
    }
  }
  return all;
}

bool Services::is_up(const State& state) const {
  return state.life && !recorder_.has_ended(*state.life);
}

bool Services::is_ready_again(const State& state) const {
  if (state.has_ports() && !closed_port_of(state)) return true;
  if (state.has_opened_ports) return false;
  if (state.starts == 1 || recorder_.saw_setup_complete_from(*state.life)) return true;
  // Nothing obliges it to say so again, so it gets a few times as long as the first start took.
  const bool may_signal = state.announces_setup || state.has_ports();
  const Seconds patience =
      std::min(3 * setup_time_ + (may_signal ? 3 : 0.25), settings_.setup_timeout / 2);
  return backend_.now() > recorder_.span(*state.life).start + patience;
}

void Services::fail_setup(const State& state, std::string_view what) const {
  std::string text = fmt::format("the service {} {}. Its output is in {}", state.service->name,
                                 what, recorder_.output_path(*state.life));
  const std::string tail = backend_.last_lines_of(recorder_.span(*state.life).output);
  if (!tail.empty()) text += ", and ends: " + tail.substr(tail.rfind('\n') + 1);
  throw Error(text);
}

}  // namespace assertcat::run

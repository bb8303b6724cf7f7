#include "run/engine/services.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"

namespace assertcat::run {
namespace {

// Keeps a service that cannot start from spinning.
constexpr Seconds kDelayAfterCrash = 0.5;
// A health check may import much else first, while the services that it checks open their ports.
constexpr Seconds kTimeToLoadSdk = 5;
constexpr size_t kLinesInError = 5;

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
    if (!state.life && unmet_dependency_of(state) != nullptr) continue;
    if (state.awaits_restart || is_due_again(state)) start(state);
  }
}

Services::State& Services::state_of(const std::string& name) {
  const auto found =
      std::ranges::find(states_, name, [](const State& state) { return state.service->name; });
  if (found == states_.end()) throw Error(fmt::format("no service is named {}", name));
  return *found;
}

bool Services::is_due_again(const State& state) {
  Span& last = recorder_.span(*state.life);
  if (!last.completed()) return false;
  const Restart policy = state.service->restart;
  // A container may be meant to exit and try again until what it needs is up.
  if (setup_time_ == kNever && policy != Restart::kNo && last.failed()) last.is_retried = true;
  const bool restarts =
      last.is_retried || policy == Restart::kAlways || (last.failed() && setup_time_ != kNever);
  return restarts && backend_.now() >= last.end + kDelayAfterCrash;
}

bool Services::is_met(const Dependency& dependency) {
  using enum Dependency::Condition;
  const State& other = state_of(dependency.service);
  if (!other.life) return false;
  if (!is_up(other)) {
    const Span& last = recorder_.span(*other.life);
    const bool has_succeeded = last.completed() && last.code == 0;
    return dependency.condition == kStarted || !dependency.is_required ||
           (dependency.condition == kCompleted && has_succeeded);
  }
  if (dependency.condition == kCompleted) return false;
  const Health health = backend_.health_of(*other.service);
  if (dependency.condition == kStarted) return health != Health::kStarting;
  return health == Health::kHealthy || (health == Health::kUnhealthy && !dependency.is_required);
}

const Dependency* Services::unmet_dependency_of(const State& state) {
  for (const Dependency& dependency : state.service->dependencies) {
    if (!is_met(dependency)) return &dependency;
  }
  return nullptr;
}

void Services::start(State& state) {
  state.announces_setup |= state.life && recorder_.saw_setup_complete_from(*state.life);
  state.life = processes_.start(*state.service);
  state.awaits_restart = false;
  ++state.starts;
}

void Services::kill(State& state) {
  const std::set<uint16_t>& ports = state.service->ports;
  state.has_opened_ports |= !ports.empty() && std::ranges::all_of(ports, [&](uint16_t port) {
    return backend_.is_bound(*state.service, port);
  });
  processes_.kill(*state.life);
}

void Services::apply(const FaultChange& change) {
  const auto& [fault, begins] = change;
  State& state = state_of(fault.target);
  if (!begins) {
    const auto begun = fault_spans_.extract(fault);
    if (!begun) return;
    recorder_.end_span(begun.mapped());
  } else if (fault.type != FaultType::kNetwork && (!is_up(state) || state.awaits_restart)) {
    return;
  }
  if (fault.type == FaultType::kKill) {
    if (begins) kill(state);
    state.is_held_down = begins;
    state.awaits_restart = true;
  } else if (fault.type == FaultType::kPause) {
    begins ? processes_.pause(*state.life) : processes_.resume(*state.life);
  } else {
    begins ? backend_.impose(fault) : backend_.lift(fault);
  }
  if (!begins) return;
  const SpanId id = recorder_.begin_span(span_type_of(fault.type), fault.target);
  recorder_.span(id).effect = fault.effect;
  fault_spans_[fault] = id;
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
  // Commands may need a container that is still starting, or waiting for another.
  if (std::ranges::any_of(states_,
                          [&](const State& state) { return !state.life || is_starting(state); })) {
    require_that_setup_can_complete();
    return false;
  }
  went_by_ports_ = !is_announced;
  setup_time_ = backend_.now();
  const bool all_opened = are_open || first_closed() == nullptr;
  for (State& state : states_) state.has_opened_ports = state.has_ports() && all_opened;
  return true;
}

void Services::require_that_setup_can_complete() {
  const auto will_run = [&](const State& state) {
    if (!state.life) return true;
    const Span& life = recorder_.span(*state.life);
    return is_up(state) || life.is_retried || state.service->restart == Restart::kAlways;
  };
  const bool any_will_run = std::ranges::any_of(states_, will_run);
  for (const State& state : states_) {
    if (will_run(state)) continue;
    const Span& life = recorder_.span(*state.life);
    if (any_will_run && !life.failed() && !state.has_ports()) continue;
    fail_setup(state, life.ending() + " before setup was complete");
  }
  if (backend_.now() >= settings_.setup_timeout) fail_for_lack_of_time();
}

void Services::fail_for_lack_of_time() {
  const std::string limit = fmt::format("within {:g} s (--setup-timeout)", settings_.setup_timeout);
  for (const State& state : states_) {
    const Dependency* unmet = state.life ? nullptr : unmet_dependency_of(state);
    if (unmet == nullptr || !state_of(unmet->service).life) continue;
    constexpr std::array kGoals = {"start", "become healthy", "complete"};
    fail_setup(state_of(unmet->service), fmt::format("did not {} {}, so {} was not started",
                                                     kGoals[static_cast<size_t>(unmet->condition)],
                                                     limit, state.service->name));
  }
  for (const State& state : states_) {
    if (!state.life || state.starts < 2) continue;
    fail_setup(state, fmt::format("was started {} times, and setup was not complete {}",
                                  state.starts, limit));
  }
  for (const State& state : states_) {
    if (is_starting(state)) fail_setup(state, "did not finish starting " + limit);
  }
  if (const State* closed = first_closed()) {
    fail_setup(*closed,
               fmt::format("has not opened port {}{} {}", closed_port_of(*closed).value_or(0),
                           recorder_.saw_setup_complete() ? "" : " or sent setup_complete", limit));
  }
  // The one that was meant to send it, as far as can be told.
  const auto sender = std::ranges::min_element(states_, {}, [&](const State& state) {
    return std::tuple(!state.life, !uses_sdk(state), !state.service->holds_commands,
                      state.has_ports());
  });
  if (settings_.has_containers) {
    fail_setup(*sender, fmt::format("did not send setup_complete {}, nor did any other", limit));
  }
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
    return uses_sdk(state) || (is_early && is_up(state) && !state.has_ports());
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

bool Services::is_starting(const State& state) const {
  return is_up(state) && backend_.health_of(*state.service) == Health::kStarting;
}

bool Services::uses_sdk(const State& state) const {
  return state.life && recorder_.saw_sdk_record_from(*state.life);
}

bool Services::is_ready_again(const State& state) const {
  if (state.has_ports() && !closed_port_of(state)) return true;
  if (state.has_opened_ports) return false;
  if (state.starts == 1 || recorder_.saw_setup_complete_from(*state.life)) return true;
  if (backend_.is_back(*state.service)) return true;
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
  const auto lines = llvm::to_vector(llvm::split(tail, '\n'));
  const size_t count = std::min(lines.size(), kLinesInError);
  if (!tail.empty()) text += ", and ends: " + llvm::join(lines.end() - count, lines.end(), " | ");
  throw Error(text);
}

}  // namespace assertcat::run

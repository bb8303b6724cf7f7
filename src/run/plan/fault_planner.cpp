#include "run/plan/fault_planner.h"

#include <algorithm>

namespace assertcat::run {

std::vector<Fault> possible_faults(const Settings& settings) {
  std::vector<Fault> faults;
  for (size_t service = 0; service < settings.services.size(); ++service) {
    for (const FaultType type : settings.faults) {
      if (type != FaultType::kNetwork) {
        faults.push_back({type, service});
        continue;
      }
      for (const uint16_t port : settings.services[service].ports) {
        faults.push_back({type, service, port});
      }
    }
  }
  return faults;
}

FaultPlanner::FaultPlanner(std::vector<Fault> possible, Seconds mean_interval, Random random)
    : possible_(std::move(possible)),
      mean_interval_(mean_interval),
      random_(random),
      bag_(possible_.size()) {}

void FaultPlanner::begin(Seconds now) {
  if (!possible_.empty()) next_due_ = now + next_gap();
}

void FaultPlanner::end() {
  next_due_ = kNever;
  end_active();
}

void FaultPlanner::stop_for(Seconds now, Seconds length) {
  quiet_until_ = std::max(quiet_until_, now + length);
  end_active();
}

std::vector<FaultChange> FaultPlanner::advance(Seconds now) {
  std::vector<FaultChange> changes;
  std::erase_if(active_, [&](const auto& entry) {
    if (entry.second <= now) changes.push_back({entry.first, false});
    return entry.second <= now;
  });
  while (next_due_ <= now) {
    const Fault& fault = possible_[bag_.draw(random_)];
    const Seconds length = mean_interval_ * random_.between(0.2, 0.8);
    if (next_due_ > quiet_until_ && !is_blocked(fault)) {
      active_[fault] = now + length;
      changes.push_back({fault, true});
    }
    next_due_ += next_gap();
  }
  return changes;
}

Seconds FaultPlanner::next_wake() const {
  Seconds wake = next_due_;
  for (const auto& [fault, end] : active_) wake = std::min(wake, end);
  return wake;
}

// Bounded, so that a short timeline is sure to get its share of faults.
Seconds FaultPlanner::next_gap() { return mean_interval_ * random_.between(0.1, 1.9); }

void FaultPlanner::end_active() {
  for (auto& [fault, end] : active_) end = -kNever;
}

// Kills and pauses have no port, so a service suffers one of them at a time.
bool FaultPlanner::is_blocked(const Fault& fault) const {
  return std::ranges::any_of(active_, [&](const auto& entry) {
    return entry.first.service == fault.service && entry.first.port == fault.port;
  });
}

}  // namespace assertcat::run

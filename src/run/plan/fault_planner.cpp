#include "run/plan/fault_planner.h"

#include <algorithm>

namespace assertcat::run {

void FaultPlanner::begin(Seconds now) {
  began_ = now;
  next_ = source_();
}

void FaultPlanner::end() {
  next_.reset();
  end_active();
}

void FaultPlanner::stop_for(Seconds now, Seconds length) {
  quiet_until_ = std::max(quiet_until_, now + length);
  end_active();
}

bool FaultPlanner::try_to_begin(const TimedFault& fault, Seconds now) {
  if (now <= quiet_until_ || is_blocked(fault.fault)) return false;
  began_ = now;
  next_ = {fault.fault, 0, fault.end - fault.start};
  return true;
}

std::vector<FaultChange> FaultPlanner::advance(Seconds now) {
  std::vector<FaultChange> changes;
  std::erase_if(active_, [&](const auto& entry) {
    if (entry.second <= now) changes.push_back({entry.first, false});
    return entry.second <= now;
  });
  for (; next_ && next_due() <= now; next_ = source_()) {
    if (next_due() <= quiet_until_ || is_blocked(next_->fault)) continue;
    active_[next_->fault] = now + next_->end - next_->start;
    changes.push_back({next_->fault, true});
  }
  return changes;
}

Seconds FaultPlanner::next_wake() const {
  Seconds wake = next_due();
  for (const auto& [fault, end] : active_) wake = std::min(wake, end);
  return wake;
}

void FaultPlanner::end_active() {
  for (auto& [fault, end] : active_) end = -kNever;
}

bool FaultPlanner::is_blocked(const Fault& fault) const {
  if (fault.type == FaultType::kNetwork) return active_.contains(fault);
  return std::ranges::any_of(active_, [&](const auto& entry) {
    return entry.first.type != FaultType::kNetwork && entry.first.target == fault.target;
  });
}

}  // namespace assertcat::run

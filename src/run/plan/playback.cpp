#include "run/plan/playback.h"

#include <algorithm>

namespace assertcat::run {
namespace {

// Lets quick commands follow each other with no timer between them.
constexpr Seconds kLead = 0.005;
constexpr Seconds kRetryInterval = 0.005;
// A command may hang, or stop the faults, for good. What waits for it is then left out.
constexpr Seconds kPatience = 10;
// The hit may be gone from the code, and the faults must not miss the command for that.
constexpr Seconds kLeastWaitForHit = 1;
constexpr double kMostSlowdown = 5;

}  // namespace

Playback::Playback(const Plan& plan, Seconds now, Scheduler& scheduler, FaultPlanner& faults)
    : scheduler_(scheduler), faults_(faults), began_(now), origin_(now) {
  if (!plan.recording || !plan.faults) return;
  had_faults_ = plan.recording->had_faults;
  Seconds end = plan.recording->end;
  for (const Recording::Start& start : plan.recording->starts) {
    events_.push_back({.time = start.time, .start = &start});
    end = std::max(end, start.time);
    if (start.first_hit == kNever) continue;
    events_.push_back({.time = start.first_hit, .first_hit_of = &start});
    end = std::max(end, start.first_hit);
  }
  for (const TimedFault& fault : *plan.faults) {
    events_.push_back({.time = fault.start, .fault = &fault});
    end = std::max(end, fault.end);
  }
  // Those of one moment keep their order, with the faults after the commands.
  std::ranges::sort(events_, {}, [](const Event& event) {
    return std::tuple(event.time, event.fault, event.start, event.first_hit_of);
  });
  events_.push_back({.time = end});
}

void Playback::advance(Seconds now) {
  while (next_ < events_.size()) {
    const Event& event = events_[next_];
    const bool is_end = next_ + 1 == events_.size();
    // The services get all their time, however quick the commands were.
    const Seconds due = (is_end ? std::max(origin_, began_) : origin_) + event.time;
    wake_ = due;
    if (now < due - lead_of(event, now)) return;
    wake_ = now + kRetryInterval;
    if (event.first_hit_of != nullptr) {
      if (!has_got_to_work(*event.first_hit_of, now)) return;
      ++next_;
      continue;
    }
    const bool is_played = try_to_play(event, now);
    if (!is_played && !is_stuck_ && now < due + kPatience) return;
    if (!is_played) {
      is_stuck_ = has_left_out_ = true;
    } else if (event.start != nullptr && is_driver(event.start->command->role)) {
      is_stuck_ = false;
    }
    origin_ = now - event.time;
    ++next_;
    if (is_end) scheduler_.stop_driving();
    // The fault is to be in force before the next command starts.
    wake_ = now;
    if (event.fault != nullptr) return;
  }
  wake_ = kNever;
}

// How much sooner than it is due an event may happen.
Seconds Playback::lead_of(const Event& event, Seconds now) const {
  if (event.start == nullptr || now < faults_end_) return 0;
  // With no fault to meet, drivers overlap as they did only if each starts as soon as it can.
  return !had_faults_ && is_driver(event.start->command->role) ? kNever : kLead;
}

// Moves all that follows by as much as the hit is late.
bool Playback::has_got_to_work(const Recording::Start& start, Seconds now) {
  const auto ticket = tickets_.find(&start);
  if (ticket == tickets_.end()) return true;
  const auto hit = first_hits_.find(ticket->second);
  const Seconds patience =
      std::min(kPatience, kLeastWaitForHit + kMostSlowdown * (start.first_hit - start.time));
  if (hit == first_hits_.end() && scheduler_.is_running(ticket->second) &&
      now < origin_ + start.first_hit + patience) {
    return false;
  }
  origin_ = std::max(origin_, (hit == first_hits_.end() ? now : hit->second) - start.first_hit);
  return true;
}

bool Playback::try_to_play(const Event& event, Seconds now) {
  if (event.fault != nullptr) {
    if (!faults_.try_to_begin(*event.fault, now)) return false;
    faults_end_ = std::max(faults_end_, now + event.fault->end - event.fault->start);
    return true;
  }
  std::erase_if(must_end_, [&](size_t ticket) { return !scheduler_.is_running(ticket); });
  if (event.start == nullptr) return must_end_.empty();
  const std::optional<size_t> ticket = scheduler_.try_to_start(event.start->command);
  if (ticket) tickets_[event.start] = *ticket;
  if (ticket && event.start->ran_to_its_end) must_end_.push_back(*ticket);
  return ticket.has_value();
}

}  // namespace assertcat::run

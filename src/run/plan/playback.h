// Plays a recording: its starts and faults in their order, each as long after the one before as it
// was. One that cannot happen yet, such as a driver with no free place, holds back all the rest. So
// a fault meets the same commands on a slower machine, and when other faults are left out.
// A command's first assertion hit holds back the rest too, so that no fault finds it still loading.
#pragma once

#include <map>
#include <vector>

#include "run/plan/fault_planner.h"
#include "run/plan/scheduler.h"

namespace assertcat::run {

class Playback {
 public:
  // Made as the faults begin, from a plan that has a recording.
  Playback(const Plan& plan, Seconds now, Scheduler& scheduler, FaultPlanner& faults);

  // Call it when a command has ended, and at next_wake(); then advance the other two.
  void advance(Seconds now);
  void note_first_hit(size_t ticket, Seconds time) { first_hits_.try_emplace(ticket, time); }
  [[nodiscard]] Seconds next_wake() const { return wake_; }
  [[nodiscard]] bool has_left_out() const { return has_left_out_; }

 private:
  // With no pointer, the end of the time for drivers.
  struct Event {
    Seconds time = 0;
    const Recording::Start* start = nullptr;
    const TimedFault* fault = nullptr;
    const Recording::Start* first_hit_of = nullptr;
  };

  [[nodiscard]] Seconds lead_of(const Event& event, Seconds now) const;
  [[nodiscard]] bool has_got_to_work(const Recording::Start& start, Seconds now);
  [[nodiscard]] bool try_to_play(const Event& event, Seconds now);

  Scheduler& scheduler_;
  FaultPlanner& faults_;
  std::vector<Event> events_;
  bool had_faults_ = false;
  Seconds began_;
  Seconds origin_;  // when the recording would have begun, to be where it is now
  size_t next_ = 0;
  Seconds wake_ = kNever;
  Seconds faults_end_ = 0;
  bool is_stuck_ = false;  // then nothing is waited for, until a driver starts again
  bool has_left_out_ = false;
  std::vector<size_t> must_end_;  // tickets
  std::map<const Recording::Start*, size_t> tickets_;
  std::map<size_t, Seconds> first_hits_;  // by ticket
};

}  // namespace assertcat::run

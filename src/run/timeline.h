// Carries out one timeline: joins the scheduler and the fault planner to real processes.
#pragma once

#include <functional>
#include <string>

#include "run/run_folder.h"
#include "run/settings.h"

namespace assertcat::run {

// The world outside a timeline.
struct Surroundings {
  const RunFolder& folder;
  std::string address;          // for requests to stop faults
  std::vector<int> interrupts;  // the run is to end once any of these is readable
  std::function<void(const std::string&)> show_progress;

  [[nodiscard]] bool is_interrupted() const;
};

// The caller has one thread and is a guardian. However this ends, no process is left, and the
// timeline's folder says what happened. Gives what later timelines should wait for. Throws Error.
[[nodiscard]] Ready run_timeline(const Settings& settings, uint64_t number,
                                 const Surroundings& surroundings);

}  // namespace assertcat::run

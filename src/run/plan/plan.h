// The choices that are made once for a timeline. They depend on the seed and the timeline's number
// alone, so one timeline can be repeated without those before it.
#pragma once

#include <optional>
#include <span>

#include "run/plan/settings.h"

namespace assertcat::run {

// The drivers and anytime_ commands that a timeline started, in seconds since its faults began.
struct Recording {
  struct Start {
    const TestCommand* command = nullptr;
    Seconds time = 0;
    bool ran_to_its_end = false;  // else the ending stopped it
    Seconds first_hit = kNever;   // if it shows how long the command took to get to work
  };

  std::vector<Start> starts;
  Seconds end = 0;  // of the time for drivers
  bool had_faults = false;
};

struct Plan {
  uint64_t seed = 0;
  uint64_t number = 1;
  const TestTemplate* test_template = nullptr;
  const TestCommand* first = nullptr;
  std::vector<const TestCommand*> drivers;  // one singleton, or every parallel and serial driver
  std::vector<const TestCommand*> anytime;
  const TestCommand* ending = nullptr;            // eventually_ or finally_
  std::optional<std::vector<TimedFault>> faults;  // in place of those that the seed would give
  std::optional<Recording> recording;             // likewise; `faults` are then tied to it
};

// Timelines take the templates in turn, and likewise each template's first_ commands, singleton
// drivers and endings, in orders that the seed shuffles.
[[nodiscard]] Plan plan_timeline(std::span<const TestTemplate> templates, uint64_t seed,
                                 uint64_t number);

// The stream of the SDK's random numbers for the start with this number, from 1, of a command or
// service. Other starts cannot shift it, so neither can timing.
[[nodiscard]] uint64_t sdk_stream(const Plan& plan, std::string_view name, uint64_t number);

// How many timelines it takes for every command to be in a plan.
[[nodiscard]] uint64_t timelines_to_cover(std::span<const TestTemplate> templates);

}  // namespace assertcat::run

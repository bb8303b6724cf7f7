// Runs test templates and leaves a run folder for the report.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "manifest/manifest.h"
#include "run/backends/context.h"
#include "run/plan/plan.h"
#include "run/process/interrupts.h"
#include "support/progress.h"

namespace assertcat::run {

struct Job {
  const Settings& settings;
  MakeBackend make_backend;
  report::RunRecord record;  // what the settings do not say
  std::span<const Declaration> declarations;
  const RunFolder& folder;
  std::span<const Plan> plans;  // that the timelines take in turn, in place of the seed's
  Seconds time_limit = kNever;  // after which the run is interrupted
};

struct Display {
  Progress& progress;
  std::function<void(const std::string&)> note;
  std::function<void(const std::string&)> timeline_ended;
};

// Gives what broke the run off, such as a service that did not start, or "" if nothing did. Throws
// Error if it could not begin.
[[nodiscard]] std::string run_templates(const Job& job, Interrupts& interrupts,
                                        const Display& display);

}  // namespace assertcat::run

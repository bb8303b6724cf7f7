// What a backend is made from. Each timeline has a process of its own, with one thread, which is a
// subreaper; its backend is made and destroyed there.
#pragma once

#include <functional>
#include <memory>

#include "run/engine/backend.h"
#include "run/process/subprocess.h"
#include "run/record/run_folder.h"
#include "run/record/timeline_logs.h"

namespace assertcat::run {

struct TimelineContext {
  const Settings& settings;
  uint64_t number;
  const RunFolder& folder;
  TimelineLogs& logs;
  const Parent& parent;
  uint64_t planned_number;  // that the seed's choices follow from; in a replay, the original's
};

// Throws Error.
using MakeBackend = std::function<std::unique_ptr<Backend>(const TimelineContext&)>;

}  // namespace assertcat::run

// Turns the paths that a user gives into logs and runs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "manifest/manifest.h"
#include "model/waiver.h"
#include "report/log/chunk_reader.h"
#include "report/log/run_record.h"

namespace assertcat::report {

struct Log {
  std::string path;
  bool is_of_run = false;  // a run's commands need not use an SDK, so its logs may be empty
  std::string repeat;      // the command that repeats its timeline
  bool holds_what_kills_cut = false;  // its run did not set those records aside
};

// "log:line".
[[nodiscard]] std::string to_string(Position position, std::span<const Log> logs);

struct Sources {
  std::vector<Log> logs;  // each file once
  std::vector<RunRecord> runs;
  std::vector<Declaration> declarations;  // from the runs' manifests
  std::vector<Waiver> waivers;
};

// Each path is a file, "-", a run folder, or a folder with logs or run folders at any depth.
// `is_excluded` is asked about paths relative to such a folder. Throws Error.
[[nodiscard]] Sources find_sources(std::span<const std::string> paths,
                                   llvm::function_ref<bool(std::string_view)> is_excluded = {});

// Those of one timeline, as if it were a whole run with no manifest. Throws Error.
[[nodiscard]] Sources sources_of(const RunRecord& run, const TimelineRecord& timeline);

}  // namespace assertcat::report

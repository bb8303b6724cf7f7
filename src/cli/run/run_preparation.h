// What `run` and `replay` both do before the first timeline, and after the last.
#pragma once

#include <optional>

#include "cli/run/run_images.h"
#include "cli/run/run_options.h"
#include "report/report.h"

namespace assertcat::cli {

struct PreparedRun {
  std::optional<ComposeImages> images;
  std::vector<Declaration> declarations;
  report::RunRecord record;  // what the settings do not say

  // Only once. Throws Error.
  [[nodiscard]] run::MakeBackend start_backend(const run::RunFolder& folder);
};

// Finds the templates and assertions, and completes `options.settings`. Gives nothing if findings,
// which it prints, stop the run. Throws Error.
[[nodiscard]] std::optional<PreparedRun> prepare_run(RunOptions& options, const Context& context);

// Both throw Error.
[[nodiscard]] report::Report report_of(const std::string& folder, const Context& context);
void write_page(const std::string& path, const report::Report& report);

}  // namespace assertcat::cli

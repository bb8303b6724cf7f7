// The timeline that is to be replayed, and the run that it was part of. Everything throws Error.
#pragma once

#include <optional>

#include "cli/run/run_options.h"
#include "report/report.h"

namespace assertcat::cli {

struct Original {
  report::RunRecord run;  // its folder is absolute
  report::TimelineRecord timeline;
  std::vector<report::Property> failures;  // those to look for, the likeliest cause first

  // The number that the seed's choices followed from.
  [[nodiscard]] uint64_t planned_number() const {
    return run.replayed_timeline != 0 ? run.replayed_timeline : timeline.number;
  }
};

// Without a number, the first timeline that failed. A `property` narrows both to that failure.
[[nodiscard]] Original read_original(const std::string& folder, std::optional<uint64_t> number,
                                     const std::string& property, const Context& context);

// Changes to the folder that the run's relative paths now start from, which is `given` if that is
// not empty. Gives the run's arguments, with its absolute paths moved likewise.
[[nodiscard]] std::vector<std::string> enter_start_folder(const report::RunRecord& run,
                                                          const std::string& given,
                                                          const Context& context);

// As `assertcat run` would read them here, assertcat.toml included.
void parse_run_arguments(std::span<const std::string> arguments, RunOptions& options,
                         CommonOptions& common);

// Says what differs from the original, as far as its record can tell.
void warn_of_changes(const Original& original, const run::Settings& settings,
                     const Context& context);

}  // namespace assertcat::cli

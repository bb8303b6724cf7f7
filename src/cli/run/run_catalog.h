// The assertions of a run: those of its templates and of each --catalog, checked as `build` does.
#pragma once

#include <optional>

#include "cli/run/run_options.h"

namespace assertcat::cli {

// `images` are those of --compose, whose commands are checked too.
// Prints the findings to stderr. Gives nothing if they stop the run. Throws Error.
[[nodiscard]] std::optional<Catalog> catalog_for_run(const RunOptions& options,
                                                     const Context& context,
                                                     std::span<const Tree> images);

[[nodiscard]] bool sends_setup_complete(const Catalog& catalog);

}  // namespace assertcat::cli

// Runs test templates and leaves a run folder for the report.
#pragma once

#include <span>
#include <string>

#include "manifest/manifest.h"
#include "run/backends/host/interrupts.h"
#include "run/plan/settings.h"
#include "run/record/run_folder.h"
#include "support/progress.h"

namespace assertcat::run {

// `command` is a shell command that makes the same choices. Gives what broke the run off, such as a
// service that did not start, or "" if nothing did. Throws Error if it could not begin.
[[nodiscard]] std::string run_templates(const Settings& settings, const std::string& command,
                                        std::span<const Declaration> declarations,
                                        const RunFolder& folder, Interrupts& interrupts,
                                        Progress& progress);

}  // namespace assertcat::run

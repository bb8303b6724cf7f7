// Runs test templates and leaves a run folder for the report.
//
// The timelines run in a child process, the conductor, in a session of its own. It takes the end of
// its line to us as the order to stop, so Ctrl-C and a kill -9 of this process end the same way:
// every process is killed, every record is kept, and the folder is completed.
#pragma once

#include <span>
#include <string>

#include "manifest/manifest.h"
#include "run/interrupts.h"
#include "run/run_folder.h"
#include "run/settings.h"
#include "support/progress.h"

namespace assertcat::run {

// `command` is a shell command that makes the same choices. Gives what broke the run off, such as a
// service that did not start, or "" if nothing did. Throws Error if it could not begin.
[[nodiscard]] std::string run_templates(const Settings& settings, const std::string& command,
                                        std::span<const Declaration> declarations,
                                        const RunFolder& folder, Interrupts& interrupts,
                                        Progress& progress);

}  // namespace assertcat::run

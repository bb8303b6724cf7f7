#pragma once

#include <span>

#include "run/record/output.h"

namespace assertcat::run {

// Merges a finished timeline's spans, hits and output into its history.log. Throws Error.
void write_history(const report::TimelineRecord& record, std::span<const Output* const> outputs);

}  // namespace assertcat::run

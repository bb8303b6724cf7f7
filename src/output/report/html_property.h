#pragma once

#include <span>

#include <llvm/Support/raw_ostream.h>

#include "report/report.h"

namespace assertcat::report {

// A row for each property. A failure in a run also shows what led up to it, and links to those of
// its timelines that are `on_page`.
void print_properties(llvm::raw_ostream& out, const Report& report,
                      std::span<const TimelineRecord* const> on_page);

}  // namespace assertcat::report

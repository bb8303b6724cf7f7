#pragma once

#include <llvm/Support/raw_ostream.h>

#include "output/report/html_history.h"

namespace assertcat::report {

// A lane for each service and command, with faults and quiet periods. Bars lead to their lines in
// the history, and are merged until there are about `max_bars`.
void print_picture(llvm::raw_ostream& out, const HistoryView& history, size_t max_bars);

// Of the marks that the timelines use.
void print_legend(llvm::raw_ostream& out, std::span<const TimelineRecord* const> timelines);

}  // namespace assertcat::report

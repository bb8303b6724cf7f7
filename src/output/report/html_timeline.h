#pragma once

#include <llvm/Support/raw_ostream.h>

#include "report/log/run_record.h"

namespace assertcat::report {

// A picture of one timeline: a lane for each service and command, with faults and quiet periods.
void print_timeline_html(llvm::raw_ostream& out, const RunRecord& run,
                         const TimelineRecord& timeline);

}  // namespace assertcat::report

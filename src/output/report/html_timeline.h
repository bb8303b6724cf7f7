#pragma once

#include <span>
#include <string>
#include <vector>

#include <llvm/Support/raw_ostream.h>

#include "report/log/run_record.h"

namespace assertcat::report {

// The id of a timeline's section, from its run's place among the report's.
[[nodiscard]] std::string timeline_id(size_t run, uint64_t number);

// "3", or "3 of shard-1" where there are several runs.
[[nodiscard]] std::string timeline_name(std::span<const RunRecord> runs, size_t run,
                                        uint64_t number);

// The timelines that the page has room for, in order. Those that failed are chosen first.
[[nodiscard]] std::vector<const TimelineRecord*> choose_timelines(std::span<const RunRecord> runs);

// A section for each: its picture, its faults and failures as text, and its history.
void print_timelines(llvm::raw_ostream& out, std::span<const RunRecord> runs,
                     std::span<const TimelineRecord* const> chosen);

}  // namespace assertcat::report

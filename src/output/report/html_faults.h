// Faults in words, and how those of failing timelines differ from the others'.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "report/log/run_record.h"

namespace assertcat::report {

// "a is cut off from b, c", then the links themselves.
[[nodiscard]] std::string fault_html(const Span& fault);

struct Trial {
  const TimelineRecord* timeline = nullptr;
  std::optional<double> failed_at;
};

// A table of how often each kind of fault came before one failure, and how often without it. Empty
// if there is nothing to compare.
[[nodiscard]] std::string fault_table(std::span<const Trial> trials);

}  // namespace assertcat::report

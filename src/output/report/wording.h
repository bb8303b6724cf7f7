// Phrases that several formats share. They are not escaped, except where they say so.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/report.h"

namespace assertcat::report {

inline constexpr std::string_view kNotDeterministic =
    "Unlike the platform, a local run is not deterministic and has no clock faults: a seed repeats "
    "the choices, not the timing.";

inline constexpr std::string_view kUndeclared = "hit, but never cataloged or declared";

// "pass", "fail" or "waived".
[[nodiscard]] std::string_view verdict_of(const Property& property);

// "2 of 9 properties failed".
[[nodiscard]] std::string headline(const Report& report);

// "8 timelines, 412 commands, 31 faults, seed 7", or "3 logs".
[[nodiscard]] std::string extent(const Report& report);

// "file:line in function", or "".
[[nodiscard]] std::string where(const Property& property);

// A label and a text for each thing that explains the verdict, with control characters escaped.
// Only the faults and the output have several lines.
[[nodiscard]] std::vector<std::pair<std::string_view, std::string>> facts_of(
    const Property& property);

// printable(), escaped for XML or HTML text and attributes. With markup_lines(), lines stay lines.
[[nodiscard]] std::string markup(std::string_view text);
[[nodiscard]] std::string markup_lines(std::string_view text);

}  // namespace assertcat::report

// The part of a timeline's history that fits on the page.
//
// Lines are ranked by how many of their own source stand between them and a failure or fault, so a
// service that floods its output cannot crowd out the one line that a command printed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/log/run_record.h"

namespace assertcat::report {

// An event of a timeline's record, by which to find its line.
struct Moment {
  double time = 0;
  HistoryEntry::Type type = HistoryEntry::Type::kStart;
  uint64_t start = 0;
  std::string_view source;
  std::string text;  // that the line contains
};

[[nodiscard]] Moment start_of(const Span& span);
[[nodiscard]] Moment end_of(const Span& span);
[[nodiscard]] Moment moment_of(const Violation& seen);

struct Excerpt {
  struct Line {
    uint64_t index = 0;  // among all
    double time = 0;
    std::string source;
    uint64_t start = 0;
    HistoryEntry::Type type = HistoryEntry::Type::kOutput;
    std::string text;
    size_t cut_bytes = 0;  // from the end of the text
  };

  std::string path;   // empty if the run wrote no history
  std::string error;  // that kept it from being read
  std::vector<Line> lines;
  uint64_t total = 0;
  uint64_t unreadable = 0;

  // Each may give null. The second settles for the next line that was kept.
  [[nodiscard]] const Line* find(const Moment& moment) const;
  [[nodiscard]] const Line* find_near(const Moment& moment) const;
};

// Keeps what takes about `bytes` as HTML. The first of the failures counts most.
[[nodiscard]] Excerpt read_excerpt(const TimelineRecord& timeline, std::span<const Moment> failures,
                                   size_t bytes);

}  // namespace assertcat::report

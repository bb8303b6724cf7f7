// The table that each judge returns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/log/record.h"
#include "report/log/run_record.h"

namespace assertcat::report {

// The hit that best explains a verdict.
struct Example {
  bool condition = false;
  std::string details;  // JSON as it was logged, or cut short
  std::string output;   // the last lines of the command or service that failed, or logged it
  std::string origin;   // "log:line" where there are several logs, or the file with that output
};

// Where and when a property failed in runs.
struct Incidents {
  struct Timeline {
    size_t run = 0;  // among the report's
    uint64_t seed = 0;
    uint64_t number = 0;
  };

  std::vector<Timeline> timelines;
  size_t out_of = 0;
  bool spans_runs = false;  // then a number alone names no timeline
  // Of the first.
  double time = 0;
  std::string source;        // the command or service, if it is known
  std::vector<Span> faults;  // those in force, and the latest that had ended
  std::string history;       // its file, if the run wrote one
};

struct Property {
  std::string message;
  Kind kind = Kind::kAlways;
  bool passed = true;
  uint64_t true_hits = 0;
  uint64_t false_hits = 0;
  std::string reason;  // for the verdict
  Place place;
  bool is_declared = true;  // by a manifest or in a log
  bool is_default = false;  // ours, not an assertion in the user's code
  std::optional<Example> example;
  std::string repeat;  // for a failure in a run: the command that makes the same choices
  std::optional<Incidents> incidents;
  double seconds = 0;      // in runs: how long its command or service ran, or else until it failed
  std::string waiver;      // the user's reason, if it has one
  bool is_waived = false;  // it counts as passed only for that

  [[nodiscard]] uint64_t hits() const { return true_hits + false_hits; }
};

struct Judgement {
  std::vector<Property> properties;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  uint64_t torn_lines = 0;

  void append(Judgement other);
};

}  // namespace assertcat::report

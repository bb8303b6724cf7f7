// Verdicts: what manifests declare and logs record, judged by the platform's rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/record.h"
#include "report/sources.h"
#include "support/workers.h"

namespace assertcat::report {

// The hit that best explains a verdict.
struct Example {
  bool condition = false;
  std::string details;  // JSON as it was logged, or cut short
  std::string output;   // the last lines that a failed command or service printed
  std::string origin;   // "log:line" where there are several logs, or the file with that output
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

  [[nodiscard]] uint64_t hits() const { return true_hits + false_hits; }
};

struct Report {
  std::vector<Property> properties;  // failures first, then by message
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::vector<RunRecord> runs;
  size_t log_count = 0;
  uint64_t torn_lines = 0;
  uint64_t blank_lines = 0;

  [[nodiscard]] size_t failures() const;
};

// Throws Error for a log that cannot be read or holds no SDK record.
[[nodiscard]] Report make_report(Sources sources, const Workers& workers);

}  // namespace assertcat::report

// Verdicts: what manifests declare and logs record, judged by the platform's rules.
//
// log/ turns paths into Sources and their lines into a Tally. Each judge in judge/ reads those and
// returns a table, and the tables together are the report.
#pragma once

#include <vector>

#include "report/judge/judgement.h"
#include "report/log/sources.h"
#include "support/workers.h"

namespace assertcat::report {

// Its properties are in order: failures, the waived, then the rest, each by message.
struct Report : Judgement {
  std::vector<RunRecord> runs;
  size_t log_count = 0;
  uint64_t blank_lines = 0;

  [[nodiscard]] size_t failures() const;
  [[nodiscard]] size_t waived() const;
};

// Throws Error for a log that cannot be read or holds no SDK record.
[[nodiscard]] Report make_report(Sources sources, const Workers& workers);

}  // namespace assertcat::report

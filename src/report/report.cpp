#include "report/report.h"

#include <algorithm>

#include "report/judge/assertions.h"
#include "report/judge/logs.h"
#include "report/judge/runs.h"

namespace assertcat::report {

size_t Report::failures() const { return std::ranges::count(properties, false, &Property::passed); }

Report make_report(Sources sources, const Workers& workers) {
  std::vector<std::string> paths;
  paths.reserve(sources.logs.size());
  for (const Log& log : sources.logs) paths.push_back(log.path);
  const Tally tally = tally_logs(paths, workers);

  Report report{judge_runs(sources.runs, judge_assertions(tally, sources))};
  report.append(judge_logs(tally, sources.logs));
  report.runs = std::move(sources.runs);
  report.log_count = sources.logs.size();
  report.blank_lines = tally.blank_lines;
  if (report.properties.empty()) {
    report.properties.push_back({.message = "At least one property is judged",
                                 .passed = false,
                                 .reason = "no assertion was declared or hit",
                                 .is_default = true});
  }
  std::ranges::sort(report.properties, {}, [](const Property& property) {
    return std::tie(property.passed, property.is_default, property.message);
  });
  return report;
}

}  // namespace assertcat::report

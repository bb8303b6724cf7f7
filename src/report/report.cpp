#include "report/report.h"

#include <algorithm>

#include "report/judge/assertions.h"
#include "report/judge/logs.h"
#include "report/judge/runs.h"
#include "report/judge/waivers.h"

namespace assertcat::report {

size_t Report::failures() const { return std::ranges::count(properties, false, &Property::passed); }

size_t Report::waived() const { return std::ranges::count(properties, true, &Property::is_waived); }

Report make_report(Sources sources, const Workers& workers) {
  std::vector<std::string> paths;
  paths.reserve(sources.logs.size());
  for (const Log& log : sources.logs) paths.push_back(log.path);
  const Tally tally = tally_logs(paths, workers);

  Report report{judge_runs(sources.runs, judge_assertions(tally, sources))};
  report.append(judge_logs(tally, sources.logs));
  apply_waivers(sources, report);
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
    return std::tuple(property.passed, !property.is_waived, property.is_default,
                      std::string_view(property.message));
  });
  return report;
}

}  // namespace assertcat::report

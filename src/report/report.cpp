#include "report/report.h"

#include <algorithm>
#include <utility>

#include "report/judge/assertions.h"
#include "report/judge/logs.h"
#include "report/judge/runs.h"
#include "report/judge/waivers.h"

namespace assertcat::report {
namespace {

// Properties are large, so their keys are sorted, and each is then moved once.
void put_in_order(std::vector<Property>& properties) {
  std::vector<std::tuple<bool, bool, bool, std::string_view, size_t>> keys;
  keys.reserve(properties.size());
  for (const Property& each : properties) {
    keys.emplace_back(each.passed, !each.is_waived, each.is_default, each.message, keys.size());
  }
  std::ranges::sort(keys);
  const auto source_of = [&](size_t place) -> size_t& { return std::get<size_t>(keys[place]); };
  for (size_t start = 0; start < keys.size(); ++start) {
    if (source_of(start) == start) continue;
    Property first = std::move(properties[start]);
    size_t place = start;
    for (size_t from = 0; (from = std::exchange(source_of(place), place)) != start; place = from) {
      properties[place] = std::move(properties[from]);
    }
    properties[place] = std::move(first);
  }
}

}  // namespace

size_t Report::failures() const { return std::ranges::count(properties, false, &Property::passed); }

size_t Report::waived() const { return std::ranges::count(properties, true, &Property::is_waived); }

Report make_report(Sources sources, const Workers& workers) {
  std::vector<std::string> paths;
  paths.reserve(sources.logs.size());
  for (const Log& log : sources.logs) paths.push_back(log.path);
  Tally tally = tally_logs(paths, workers);

  Report report{judge_runs(sources.runs, judge_assertions(tally, sources, workers))};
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
  put_in_order(report.properties);
  return report;
}

}  // namespace assertcat::report

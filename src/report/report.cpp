#include "report/report.h"

#include <algorithm>

#include <fmt/core.h>

#include "report/default_properties.h"
#include "report/verdict.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

void require_records(const Tally& tally, std::span<const Log> logs) {
  for (size_t i = 0; i < logs.size(); ++i) {
    const LogTally& log = tally.logs[i];
    if (log.sdk_records > 0 || log.lost_assertions.count > 0 || logs[i].is_of_run) continue;
    throw Error(fmt::format(
        "{} holds no SDK record. A log is the file that ANTITHESIS_SDK_LOCAL_OUTPUT named, with "
        "one JSON object on each line",
        log_name(logs[i].path)));
  }
}

void add_reading_faults(Report& report, const Tally& tally, std::span<const Log> logs) {
  const std::string limit = fmt::format("{} MiB", kMaxLineBytes >> 20);
  const auto skipped = [&](const Sightings& lines, std::string_view noun, std::string_view cause) {
    return fmt::format("skipped {}{}, {}at {}", counted(lines.count, noun), cause,
                       lines.count > 1 ? "the first " : "", to_string(lines.first, logs));
  };
  Sightings torn;
  Sightings lost;
  for (const LogTally& log : tally.logs) {
    torn.merge(log.torn);
    lost.merge(log.lost_assertions);
    if (log.overlong.count > 0) {
      report.warnings.push_back(
          skipped(log.overlong, "line", " longer than the limit of " + limit));
    }
  }
  report.torn_lines += torn.count;
  report.blank_lines = tally.blank_lines;
  if (torn.count > 0) report.warnings.push_back(skipped(torn, "torn or unreadable line", ""));
  if (tally.complaints.count > 0) {
    report.warnings.push_back(
        fmt::format("the SDK logged {}, the first at {}: {}",
                    counted(tally.complaints.count, "warning or error", "warnings or errors"),
                    to_string(tally.complaints.first, logs), tally.complaints.details));
  }
  // It may have been a failing one.
  if (lost.count > 0) {
    report.properties.push_back(
        {.message = "Every logged assertion can be read",
         .passed = false,
         .false_hits = lost.count,
         .reason = fmt::format("{}; a record is one line of JSON (as from `jq -c`) of at most {}, "
                               "with hit, must_hit, "
                               "assert_type and message",
                               skipped(lost, "line", " of an assertion's record"), limit),
         .is_default = true,
         .repeat = logs[lost.first.log].repeat});
  }
}

}  // namespace

size_t Report::failures() const { return std::ranges::count(properties, false, &Property::passed); }

Report make_report(Sources sources, const Workers& workers) {
  std::vector<std::string> paths;
  paths.reserve(sources.logs.size());
  for (const Log& log : sources.logs) paths.push_back(log.path);
  Tally tally = tally_logs(paths, workers);
  require_records(tally, sources.logs);

  llvm::StringMap<const Declaration*> declared;
  for (const Declaration& declaration : sources.declarations) {
    declared.try_emplace(declaration.message, &declaration);
    tally.messages.try_emplace(declaration.message);
  }
  Report report{.runs = std::move(sources.runs), .log_count = sources.logs.size()};
  report.properties.reserve(tally.messages.size());
  for (auto& [message, kinds] : tally.messages) {
    report.properties.push_back(
        judge(message, declared.lookup(message), std::move(kinds), sources.logs));
  }
  add_default_properties(report);
  add_reading_faults(report, tally, sources.logs);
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

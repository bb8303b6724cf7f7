#include "report/judge/logs.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

void require_records(const Tally& tally, std::span<const Log> logs) {
  for (size_t i = 0; i < logs.size(); ++i) {
    const LogTally& log = tally.logs[i];
    const uint64_t lost = log.cut_assertions.count + log.malformed_assertions.count;
    if (log.sdk_records > 0 || lost > 0 || logs[i].is_of_run) continue;
    throw Error(fmt::format(
        "{} holds no SDK record. A log is the file that ANTITHESIS_SDK_LOCAL_OUTPUT named, with "
        "one JSON object on each line",
        log_name(logs[i].path)));
  }
}

}  // namespace

Judgement judge_logs(const Tally& tally, std::span<const Log> logs) {
  require_records(tally, logs);
  Judgement found;
  const std::string limit = fmt::format("{} MiB", kMaxLineBytes >> 20);
  const auto skipped = [&](const Sightings& lines, std::string_view noun, std::string_view cause) {
    return fmt::format("skipped {}{}, {}at {}", counted(lines.count, noun), cause,
                       lines.count > 1 ? "the first " : "", to_string(lines.first, logs));
  };
  Sightings torn;
  Sightings lost;
  Sightings cut;
  for (size_t i = 0; i < logs.size(); ++i) {
    const LogTally& log = tally.logs[i];
    torn.merge(log.torn);
    lost.merge(log.malformed_assertions);
    if (!logs[i].holds_what_kills_cut) cut.merge(log.cut_assertions);
    if (log.overlong.count > 0) {
      found.warnings.push_back(skipped(log.overlong, "line", " longer than the limit of " + limit));
    }
  }
  found.torn_lines = torn.count;
  if (torn.count > 0) found.warnings.push_back(skipped(torn, "torn or unreadable line", ""));
  if (tally.complaints.count > 0) {
    found.warnings.push_back(
        fmt::format("the SDK logged {}, the first at {}: {}",
                    counted(tally.complaints.count, "warning or error", "warnings or errors"),
                    to_string(tally.complaints.first, logs), tally.first_complaint));
  }
  lost.merge(cut);
  // It may have been a failing one.
  if (lost.count > 0) {
    std::string reason = fmt::format(
        "{}; a record is one line of JSON (as from `jq -c`) of at most {}, with hit, must_hit, "
        "assert_type, message and a boolean condition under \"antithesis_assert\"",
        skipped(lost, "line", " of an assertion's record"), limit);
    if (cut.count > 0) {
      reason += "; two processes that share a log can tear each other's records of over 1 KB";
    }
    found.properties.push_back({.message = "Every logged assertion can be read",
                                .passed = false,
                                .false_hits = lost.count,
                                .reason = std::move(reason),
                                .is_default = true,
                                .repeat = logs[lost.first.log].repeat});
  }
  return found;
}

}  // namespace assertcat::report

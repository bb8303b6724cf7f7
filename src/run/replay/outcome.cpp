#include "run/replay/outcome.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <fmt/core.h>

#include "support/text.h"

namespace assertcat::run {
namespace {

using report::Property;
using report::Span;
using report::TimelineRecord;

bool is_violated(const Property& property) { return !property.passed && property.hits() > 0; }

bool ran_commands(const TimelineRecord& timeline) {
  return std::ranges::count(timeline.spans, Span::Type::kCommand, &Span::type) > 0;
}

// Whether the replay gave a property that did not fail its chance to.
bool was_tested(const Property& sought, std::span<const Property> judged,
                const TimelineRecord& replay) {
  const auto now = std::ranges::find(judged, sought.message, &Property::message);
  if (now != judged.end() && now->hits() > 0) return true;
  // Of our own, one about the logs is listed only where it fails.
  if (sought.is_default) return !sought.incidents;
  if (sought.kind != Kind::kUnreachable && sought.kind != Kind::kAlwaysOrUnreachable) return false;
  // These pass with no hit, provided that the process that had one still works.
  if (!sought.incidents || sought.incidents->source.empty()) return true;
  return std::ranges::any_of(replay.spans, [&](const Span& span) {
    return span.name == sought.incidents->source && !span.is_fault() && !span.failed();
  });
}

// Whether that command or service failed, and never once ended well.
bool is_broken(const std::string& name, const TimelineRecord& timeline) {
  bool has_failed = false;
  for (const Span& span : timeline.spans) {
    if (span.name != name) continue;
    if (span.completed() && !span.failed()) return false;
    has_failed |= span.failed();
  }
  return has_failed;
}

// A check passes for nothing if the workload that led up to its failure no longer works.
const Span* newly_broken(const Property& sought, const TimelineRecord& original,
                         const TimelineRecord& replay) {
  if (!sought.incidents) return nullptr;
  std::set<std::string_view> seen = {sought.incidents->source};
  for (const Span& span : original.spans) {
    if (span.start > sought.incidents->time || !seen.insert(span.name).second) continue;
    if (is_broken(span.name, replay) && !is_broken(span.name, original)) return &span;
  }
  return nullptr;
}

}  // namespace

bool left_out_some(const Plan& plan, const TimelineRecord& replay, Seconds until) {
  const auto is_due = [&](Seconds time) { return time <= until; };
  if (plan.faults && std::ranges::count_if(*plan.faults, is_due, &TimedFault::start) >
                         std::ranges::count_if(replay.spans, &Span::is_fault)) {
    return true;
  }
  if (!plan.recording) return false;
  std::map<std::string_view, int64_t> owed;
  for (const Recording::Start& start : plan.recording->starts) {
    if (is_due(start.time)) ++owed[start.command->name];
  }
  for (const Span& span : replay.spans) {
    if (span.type == Span::Type::kCommand) --owed[span.name];
  }
  return std::ranges::any_of(owed, [](const auto& entry) { return entry.second > 0; });
}

std::vector<Property> failures_of(const report::RunRecord& run, const TimelineRecord& timeline,
                                  const Workers& workers) {
  std::vector<Property> failures = make_report(sources_of(run, timeline), workers).properties;
  std::erase_if(failures, std::not_fn(is_violated));
  std::ranges::sort(failures, {}, [](const Property& property) {
    return std::pair(property.is_default, property.incidents ? property.incidents->time : kNever);
  });
  return failures;
}

Outcome judge_replay(const report::RunRecord& run, const TimelineRecord& replay,
                     const TimelineRecord& original, std::span<const Property> sought,
                     const Workers& workers) {
  // A service that cannot start has not crashed as it did under the workload.
  if (replay.seconds == 0 || (ran_commands(original) && !ran_commands(replay))) {
    return {.obstacle = "no command was started"};
  }
  const report::Report report = make_report(sources_of(run, replay), workers);
  Outcome outcome;
  for (const Property& property : report.properties) {
    if (!is_violated(property)) continue;
    if (sought.empty() || std::ranges::count(sought, property.message, &Property::message) > 0) {
      outcome.failures.push_back(property);
    } else {
      outcome.other_failures.push_back(property.message);
    }
  }
  if (!outcome.failures.empty()) return outcome;
  for (const Property& property : sought) {
    if (!was_tested(property, report.properties, replay)) {
      outcome.obstacle = fmt::format("{} was not reached", in_quotes(property.message));
    } else if (const Span* broken = newly_broken(property, original, replay)) {
      outcome.obstacle = fmt::format("{}, which led up to the failure, now fails", broken->name);
    }
  }
  return outcome;
}

}  // namespace assertcat::run

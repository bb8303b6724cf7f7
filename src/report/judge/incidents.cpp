#include "report/judge/incidents.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>

#include "trees/path.h"

namespace assertcat::report {
namespace {

// However long ago they ended, since an ending finds the harm only once the services are back.
std::vector<Span> faults_before(const TimelineRecord& timeline, double time) {
  constexpr size_t kEnough = 5;
  std::vector<Span> faults;
  for (const Span& span : llvm::reverse(timeline.spans)) {
    if (span.is_fault() && span.start <= time && (span.end >= time || faults.size() < kEnough)) {
      faults.push_back(span);
    }
  }
  std::ranges::reverse(faults);
  return faults;
}

Incidents first_incident(const TimelineInRuns& place, double time, const std::string& source) {
  Incidents incidents{.spans_runs = place.runs.size() > 1,
                      .time = time,
                      .source = source,
                      .faults = faults_before(place.timeline, time)};
  for (const RunRecord& run : place.runs) incidents.out_of += run.timelines.size();
  const std::string history = join_path(place.timeline.folder, kHistoryFile);
  if (llvm::sys::fs::exists(history)) incidents.history = history;
  return incidents;
}

}  // namespace

void add_incident(Property& property, const TimelineInRuns& place, double time,
                  const std::string& source) {
  if (!property.incidents) property.incidents = first_incident(place, time, source);
  std::vector<Incidents::Timeline>& timelines = property.incidents->timelines;
  const size_t run = &place.run - place.runs.data();
  const uint64_t number = place.timeline.number;
  if (timelines.empty() || timelines.back().run != run || timelines.back().number != number) {
    timelines.push_back({run, place.run.seed, number});
  }
}

void add_violations(std::span<Property> assertions, std::span<const RunRecord> runs) {
  llvm::StringMap<Property*> failed;
  for (Property& property : assertions) {
    if (!property.passed && property.example) failed[property.message] = &property;
  }
  for (const RunRecord& run : runs) {
    for (const TimelineRecord& timeline : run.timelines) {
      for (const Violation& seen : timeline.violations) {
        Property* property = failed.lookup(seen.message);
        if (property == nullptr) continue;
        if (!property->incidents) {
          property->example->output = seen.tail;
          property->seconds = seen.time;
        }
        add_incident(*property, {runs, run, timeline}, seen.time, seen.name);
      }
    }
  }
}

}  // namespace assertcat::report

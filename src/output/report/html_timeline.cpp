#include "output/report/html_timeline.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "output/report/html_faults.h"
#include "output/report/html_parts.h"
#include "output/report/html_picture.h"
#include "output/report/wording.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

// What all the timelines share, so that the page opens at once however long the run was.
constexpr size_t kMaxTimelines = 250;
constexpr size_t kHistoryBytes = 3'000'000;
constexpr size_t kBars = 10'000;
constexpr size_t kEvents = 3'000;

constexpr size_t kMaxBytesOfOne = 400'000;
constexpr size_t kSharesOfFailed = 4;

// A fault or a failure: one of the two pointers is set.
struct Event {
  Moment moment;
  const Span* span = nullptr;
  const Violation* violation = nullptr;

  [[nodiscard]] bool is_fault() const { return span != nullptr && span->is_fault(); }
};

std::vector<Event> events_of(const TimelineRecord& timeline) {
  std::vector<Event> events;
  events.reserve(timeline.violations.size() + timeline.spans.size());
  for (const Violation& seen : timeline.violations) events.push_back({moment_of(seen), {}, &seen});
  for (const Span& span : timeline.spans) {
    if (span.is_fault()) events.push_back({start_of(span), &span});
    if (span.failed()) events.push_back({end_of(span), &span});
  }
  std::ranges::sort(events, {}, [](const Event& event) {
    return std::tuple(event.moment.time, event.span, event.violation);
  });
  return events;
}

void print_event(llvm::raw_ostream& out, const HistoryView& history, const Event& event) {
  const std::string href = history.href(event.moment);
  if (event.is_fault()) {
    out << fmt::format(R"(<li><a{}>{:.3f} to {:.3f} s</a> <span><i class="{}"></i> {}</span>)",
                       href, event.span->start, event.span->end, name_of(event.span->type),
                       fault_html(*event.span));
    return;
  }
  const Violation* seen = event.violation;
  out << fmt::format(R"(<li class="bad"><a{}>{:.3f} s</a> <span><i class="{}"></i> )", href,
                     event.moment.time, seen != nullptr ? "violation" : "failed");
  if (seen != nullptr) {
    out << user_text(in_quotes(seen->message)) << " failed"
        << (seen->name.empty() ? "" : " in " + user_text(seen->name));
  } else {
    out << user_text(event.span->name) << ' ' << markup(event.span->ending());
  }
  out << "</span>";
}

// Where there are too many, those around the first failure.
void print_events(llvm::raw_ostream& out, const HistoryView& history, std::span<const Event> events,
                  size_t most) {
  if (events.empty()) return;
  const size_t count = std::min(events.size(), most);
  const size_t failure = std::ranges::find_if_not(events, &Event::is_fault) - events.begin();
  const size_t first = std::min(failure - std::min(failure, count * 2 / 3), events.size() - count);
  const auto print_gap = [&](size_t left_out, std::string_view when) {
    if (left_out > 0) out << fmt::format(R"(<li class="dim">and {} {})", left_out, when);
  };
  out << R"(<ol class="events" aria-label="Faults and failures">)";
  print_gap(first, "earlier");
  for (const Event& event : events.subspan(first, count)) print_event(out, history, event);
  print_gap(events.size() - first - count, "later");
  out << "</ol>\n";
}

size_t shares_of(const TimelineRecord& timeline) { return timeline.failed() ? kSharesOfFailed : 1; }

}  // namespace

std::string timeline_id(size_t run, uint64_t number) {
  return fmt::format("r{}t{}", run + 1, number);
}

std::string timeline_name(std::span<const RunRecord> runs, size_t run, uint64_t number) {
  return std::to_string(number) + (runs.size() > 1 ? " of " + user_text(runs[run].folder) : "");
}

std::vector<const TimelineRecord*> choose_timelines(std::span<const RunRecord> runs) {
  size_t failed = 0;
  for (const RunRecord& run : runs) {
    failed += std::ranges::count_if(run.timelines, &TimelineRecord::failed);
  }
  failed = std::min(failed, kMaxTimelines);
  size_t passed = kMaxTimelines - failed;
  std::vector<const TimelineRecord*> chosen;
  for (const RunRecord& run : runs) {
    for (const TimelineRecord& timeline : run.timelines) {
      size_t& room = timeline.failed() ? failed : passed;
      if (room == 0) continue;
      --room;
      chosen.push_back(&timeline);
    }
  }
  return chosen;
}

void print_timelines(llvm::raw_ostream& out, std::span<const RunRecord> runs,
                     std::span<const TimelineRecord* const> chosen) {
  size_t shares = 0;
  for (const TimelineRecord* timeline : chosen) shares += shares_of(*timeline);
  out << R"(<h2 id="timelines">Timelines</h2>)";
  print_legend(out, chosen);
  size_t left_out = 0;
  for (const auto& [index, run] : llvm::enumerate(runs)) {
    for (const TimelineRecord& timeline : run.timelines) {
      if (!llvm::is_contained(chosen, &timeline)) {
        ++left_out;
        continue;
      }
      const auto share_of = [&](size_t all) { return all * shares_of(timeline) / shares; };
      const std::vector<Event> events = events_of(timeline);
      std::vector<Moment> failures;
      for (const Event& event : events) {
        if (!event.is_fault()) failures.push_back(event.moment);
      }
      const HistoryView history{
          timeline, timeline_id(index, timeline.number),
          read_excerpt(timeline, failures, std::min(share_of(kHistoryBytes), kMaxBytesOfOne))};
      out << fmt::format(
          R"(<section id="{0}" class="timeline {1}"><h3><span class="verdict">{1}</span> )"
          R"(Timeline {2} <small>{3} · seed {4} · {5:.1f} s</small></h3>)",
          history.id, timeline.failed() ? "fail" : "pass",
          timeline_name(runs, index, timeline.number), user_text(timeline.template_name), run.seed,
          timeline.seconds);
      print_picture(out, history, share_of(kBars));
      print_events(out, history, events, std::clamp<size_t>(share_of(kEvents), 6, 40));
      out << "<details><summary>History, and the command that repeats it</summary>";
      history.print(out, failures.empty() ? nullptr : failures.data());
      out << copyable(run.command_for(timeline)) << "</details></section>\n";
    }
  }
  if (left_out > 0) {
    out << fmt::format(R"(<p class="warning">The page has no room for {}. Each has its {} in its )"
                       "own folder of the run.</p>",
                       counted(left_out, "more timeline"), kHistoryFile);
  }
  out << R"(<p class="dim">)" << markup(kNotDeterministic) << "</p>\n";
}

}  // namespace assertcat::report

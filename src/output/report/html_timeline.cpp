#include "output/report/html_timeline.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "output/report/wording.h"
#include "project/templates.h"

namespace assertcat::report {
namespace {

constexpr size_t kMaxRowsPerLane = 8;
constexpr double kFinestDetail = 0.005;  // of the picture's width

struct Lane {
  std::vector<const Span*> spans;
  std::vector<const Violation*> violations;
};

// From the top: services, then commands in the order in which a timeline uses them.
int rank_of(const Span& span) {
  if (span.type != Span::Type::kCommand) return 0;
  const std::optional<Role> role = role_of(span.name);
  if (role == Role::kFirst) return 1;
  if (role == Role::kAnytime) return 3;
  return role == Role::kEventually || role == Role::kFinally ? 4 : 2;
}

std::string_view style_of(const Span& span) {
  if (span.failed()) return "failed";
  const bool is_cut_short =
      span.type == Span::Type::kCommand && span.outcome == Span::Outcome::kStopped;
  return is_cut_short ? "stopped" : name_of(span.type);
}

std::string caption_of(const Span& span) {
  if (span.is_fault()) return span.fault_text();
  switch (span.type) {
    case Span::Type::kQuiet:
      return "faults are stopped on request";
    case Span::Type::kWaiting:
      return "waiting for services";
    default:
      return span.name + ' ' + span.ending();
  }
}

struct Bar {
  const Span* span = nullptr;  // the first that it stands for
  double end = 0;
  size_t row = 0;
  size_t count = 1;
};

// Runs of one command that overlap go below each other. Those that end alike and are too close to
// tell apart share a bar, which keeps the page small however fast the commands are.
std::vector<Bar> bars_of(const Lane& lane, double finest) {
  std::vector<Bar> bars;
  std::vector<size_t> last_in_row;
  for (const Span* span : lane.spans) {
    if (span->type != Span::Type::kCommand) {
      bars.push_back({span, span->end, span->type == Span::Type::kNetwork ? 1U : 0U});
      continue;
    }
    size_t row = 0;
    while (row + 1 < kMaxRowsPerLane && row < last_in_row.size() &&
           bars[last_in_row[row]].end > span->start) {
      ++row;
    }
    if (row == last_in_row.size()) {
      last_in_row.emplace_back();
    } else if (Bar& last = bars[last_in_row[row]]; span->end - last.span->start < finest &&
                                                   span->outcome == last.span->outcome &&
                                                   span->code == last.span->code) {
      last.end = span->end;
      ++last.count;
      continue;
    }
    last_in_row[row] = bars.size();
    bars.push_back({span, span->end, row});
  }
  return bars;
}

class Picture {
 public:
  Picture(llvm::raw_ostream& out, double seconds) : out_(out), seconds_(std::max(seconds, 1e-3)) {}

  void draw(const Bar& bar) const {
    const Span& span = *bar.span;
    out_ << fmt::format(R"(<i class="{}" style="left:{:.2f}%;width:{:.2f}%;--row:{}" )",
                        style_of(span), percent(span.start), percent(bar.end - span.start), bar.row)
         << fmt::format(R"(title="{:.2f} to {:.2f} s: {}{}"></i>)", span.start, bar.end,
                        markup(caption_of(span)),
                        bar.count > 1 ? fmt::format(", {} times", bar.count) : "");
  }

  void lane(std::string_view name, const Lane& lane) const {
    const std::vector<Bar> bars = bars_of(lane, seconds_ * kFinestDetail);
    size_t rows = 1;
    for (const Bar& bar : bars) rows = std::max(rows, bar.row + 1);
    out_ << fmt::format(R"(<div class="lane"><b title="{0}">{0}</b><div style="--rows:{1}">)",
                        markup(name), rows);
    for (const Bar& bar : bars) draw(bar);
    for (const Violation* seen : lane.violations) {
      out_ << fmt::format(R"(<i class="violation" style="left:{:.2f}%" title="{:.2f} s: {}"></i>)",
                          percent(seen->time), seen->time, markup(seen->message));
    }
    out_ << "</div></div>\n";
  }

  void axis() const {
    double step = std::pow(10, std::floor(std::log10(seconds_ / 5)));
    if (seconds_ / step > 25) {
      step *= 5;
    } else if (seconds_ / step > 10) {
      step *= 2;
    }
    out_ << R"(<div class="lane axis"><b></b><div>)";
    for (int i = 0; i * step < seconds_ * 0.97; ++i) {
      out_ << fmt::format(R"(<span style="left:{:.2f}%">{:g} s</span>)", percent(i * step),
                          i * step);
    }
    out_ << "</div></div>\n";
  }

 private:
  [[nodiscard]] double percent(double time) const {
    return std::clamp(100 * time / seconds_, 0.0, 100.0);
  }

  llvm::raw_ostream& out_;
  double seconds_;
};

}  // namespace

void print_timeline_html(llvm::raw_ostream& out, const RunRecord& run,
                         const TimelineRecord& timeline) {
  std::map<std::pair<int, std::string_view>, Lane> lanes;
  std::vector<const Span*> bands;
  for (const Span& span : timeline.spans) {
    const bool is_band = span.type == Span::Type::kQuiet || span.type == Span::Type::kWaiting;
    (is_band ? bands : lanes[{rank_of(span), span.name}].spans).push_back(&span);
  }
  for (const Violation& seen : timeline.violations) {
    const auto found =
        std::ranges::find(lanes, seen.name, [](const auto& lane) { return lane.first.second; });
    (found != lanes.end() ? found->second : lanes[{5, seen.name}]).violations.push_back(&seen);
  }
  const bool failed =
      !timeline.violations.empty() || std::ranges::any_of(timeline.spans, &Span::failed);
  out << fmt::format(
      R"(<section class="timeline {0}"><h3><span class="verdict">{0}</span> Timeline {1} )"
      R"(<small>{2} · seed {3} · {4:.1f} s</small></h3><div class="lanes"><div class="bands">)",
      failed ? "fail" : "pass", timeline.number, markup(timeline.template_name), run.seed,
      timeline.seconds);
  const Picture picture(out, timeline.seconds);
  for (const Span* band : bands) picture.draw({band, band->end});
  out << "</div>\n";
  for (const auto& [key, lane] : lanes) picture.lane(key.second, lane);
  out << "</div>";
  picture.axis();
  for (const Violation& seen : timeline.violations) {
    out << fmt::format(R"(<p><i class="violation"></i> {:.2f} s: {}</p>)", seen.time,
                       markup(seen.message));
  }
  out << "<details><summary>Repeat its choices</summary><pre>" << markup(run.command_for(timeline))
      << "</pre></details></section>\n";
}

}  // namespace assertcat::report

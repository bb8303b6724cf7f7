#include "report/html_timeline.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "report/wording.h"

namespace assertcat::report {
namespace {

constexpr size_t kMaxRowsPerLane = 8;

struct Lane {
  std::vector<const Span*> spans;
  std::vector<const Violation*> violations;
};

// From the top: services, then commands in the order in which a timeline uses them.
int rank_of(const Span& span) {
  if (span.type != Span::Type::kCommand) return 0;
  const std::string& name = span.name;
  if (name.starts_with("first_")) return 1;
  if (name.starts_with("anytime_")) return 3;
  return name.starts_with("eventually_") || name.starts_with("finally_") ? 4 : 2;
}

std::string_view style_of(const Span& span) {
  if (span.failed()) return "failed";
  const bool is_cut_short =
      span.type == Span::Type::kCommand && span.outcome == Span::Outcome::kStopped;
  return is_cut_short ? "stopped" : name_of(span.type);
}

std::string caption_of(const Span& span) {
  switch (span.type) {
    case Span::Type::kKill:
      return span.name + " is killed";
    case Span::Type::kPause:
      return span.name + " is paused";
    case Span::Type::kNetwork:
      return span.name + " is cut off";
    case Span::Type::kQuiet:
      return "faults are stopped on request";
    case Span::Type::kWaiting:
      return "waiting for services";
    default:
      return span.name + ' ' + span.ending();
  }
}

class Picture {
 public:
  Picture(llvm::raw_ostream& out, double seconds) : out_(out), seconds_(std::max(seconds, 1e-3)) {}

  void bar(const Span& span, size_t row) const {
    out_ << fmt::format(
        R"(<i class="{}" style="left:{:.2f}%;width:{:.2f}%;--row:{}" title="{:.2f} to {:.2f} s: {}"></i>)",
        style_of(span), percent(span.start), percent(span.end - span.start), row, span.start,
        span.end, markup(caption_of(span)));
  }

  void lane(std::string_view name, const Lane& lane) const {
    // Runs of one command that overlap go below each other.
    std::vector<double> row_ends;
    std::vector<size_t> rows;
    for (const Span* span : lane.spans) {
      size_t row = span->type == Span::Type::kNetwork ? 1 : 0;
      while (span->type == Span::Type::kCommand && row + 1 < kMaxRowsPerLane &&
             row < row_ends.size() && row_ends[row] > span->start) {
        ++row;
      }
      row_ends.resize(std::max(row_ends.size(), row + 1));
      row_ends[row] = span->end;
      rows.push_back(row);
    }
    out_ << fmt::format(R"(<div class="lane"><b title="{0}">{0}</b><div style="--rows:{1}">)",
                        markup(name), std::max<size_t>(row_ends.size(), 1));
    for (size_t i = 0; i < rows.size(); ++i) bar(*lane.spans[i], rows[i]);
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
  for (const Span* band : bands) picture.bar(*band, 0);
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

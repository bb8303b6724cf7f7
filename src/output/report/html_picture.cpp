#include "output/report/html_picture.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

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
      return span.ending();
  }
}

struct Bar {
  const Span* span = nullptr;  // the first that it stands for
  double end = 0;
  size_t row = 0;
  size_t count = 1;
};

// Runs of one command that overlap go below each other. Spans that look alike and are too close to
// tell apart share a bar, which keeps the page small however fast the commands are.
std::vector<Bar> bars_of(const Lane& lane, double finest) {
  std::vector<Bar> bars;
  std::vector<double> row_ends;
  std::map<std::pair<size_t, std::string_view>, size_t> latest;
  for (const Span* span : lane.spans) {
    size_t row = span->type == Span::Type::kNetwork ? 1 : 0;
    if (span->type == Span::Type::kCommand) {
      while (row + 1 < kMaxRowsPerLane && row < row_ends.size() && row_ends[row] > span->start) {
        ++row;
      }
      if (row == row_ends.size()) row_ends.emplace_back();
      row_ends[row] = span->end;
    }
    const auto [alike, is_first] = latest.try_emplace({row, style_of(*span)}, bars.size());
    if (!is_first && span->end - bars[alike->second].span->start < finest) {
      Bar& bar = bars[alike->second];
      bar.end = std::max(bar.end, span->end);
      ++bar.count;
      continue;
    }
    alike->second = bars.size();
    bars.push_back({span, span->end, row});
  }
  return bars;
}

class Picture {
 public:
  Picture(llvm::raw_ostream& out, const HistoryView& history, size_t max_bars)
      : out_(out),
        history_(history),
        seconds_(std::max(history.timeline.seconds, 1e-3)),
        max_bars_(max_bars) {}

  // Gives the number of rows.
  size_t draw(const Lane& lane, std::string& marks) const {
    std::vector<Bar> bars = bars_of(lane, seconds_ * kFinestDetail);
    for (double detail = kFinestDetail; bars.size() > max_bars_ && detail < 1;) {
      detail *= 2;
      bars = bars_of(lane, seconds_ * detail);
    }
    size_t rows = 1;
    for (const Bar& bar : bars) {
      const Span& span = *bar.span;
      rows = std::max(rows, bar.row + 1);
      marks += fmt::format(
          R"(<a class="{}"{} tabindex="-1" style="left:{:.2f}%;width:{:.2f}%;--row:{}" )"
          R"(title="{:.2f} to {:.2f} s: {}{}"></a>)",
          style_of(span), history_.href(span.failed() ? end_of(span) : start_of(span)),
          percent(span.start), percent(bar.end - span.start), bar.row, span.start, bar.end,
          markup(caption_of(span)),
          bar.count > 1 ? fmt::format(", and {} more", bar.count - 1) : "");
    }
    double drawn = -1;
    for (const Violation* seen : lane.violations) {
      if (drawn >= 0 && seen->time - drawn < seconds_ / static_cast<double>(max_bars_)) continue;
      drawn = seen->time;
      marks += fmt::format(
          R"(<a class="violation"{} tabindex="-1" style="left:{:.2f}%" title="{:.2f} s: {}"></a>)",
          history_.href(moment_of(*seen)), percent(seen->time), seen->time, markup(seen->message));
    }
    return rows;
  }

  void axis() const {
    double step = std::pow(10, std::floor(std::log10(seconds_ / 5)));
    if (seconds_ / step > 25) {
      step *= 5;
    } else if (seconds_ / step > 10) {
      step *= 2;
    }
    out_ << R"(<div class="lane axis"><b></b><div>)";
    for (int i = 0; i * step < seconds_ * 0.9; ++i) {
      out_ << fmt::format(R"(<span style="left:{:.2f}%">{:g} s</span>)", percent(i * step),
                          i * step);
    }
    out_ << "</div></div>";
  }

 private:
  [[nodiscard]] double percent(double time) const {
    return std::clamp(100 * time / seconds_, 0.0, 100.0);
  }

  llvm::raw_ostream& out_;
  const HistoryView& history_;
  double seconds_;
  size_t max_bars_;  // in a lane
};

}  // namespace

void print_picture(llvm::raw_ostream& out, const HistoryView& history, size_t max_bars) {
  std::map<std::pair<int, std::string_view>, Lane> lanes;
  Lane bands;
  for (const Span& span : history.timeline.spans) {
    const bool is_band = span.type == Span::Type::kQuiet || span.type == Span::Type::kWaiting;
    (is_band ? bands : lanes[{rank_of(span), span.name}]).spans.push_back(&span);
  }
  for (const Violation& seen : history.timeline.violations) {
    const auto found =
        std::ranges::find(lanes, seen.name, [](const auto& lane) { return lane.first.second; });
    (found != lanes.end() ? found->second : lanes[{5, seen.name}]).violations.push_back(&seen);
  }
  const Picture picture(out, history, std::max<size_t>(max_bars / (lanes.size() + 1), 4));
  std::string marks;
  picture.draw(bands, marks);
  out << R"(<div role="img" aria-label="The services, commands and faults over time">)"
      << R"(<div class="lanes"><div class="bands">)" << marks << "</div>\n";
  for (const auto& [key, lane] : lanes) {
    marks.clear();
    const size_t rows = picture.draw(lane, marks);
    out << fmt::format(R"(<div class="lane"><b>{}</b><div style="--rows:{}">{}</div></div>)",
                       markup(key.second), rows, marks)
        << '\n';
  }
  out << "</div>";
  picture.axis();
  out << "</div>\n";
}

void print_legend(llvm::raw_ostream& out, std::span<const TimelineRecord* const> timelines) {
  std::set<std::string_view> used;
  for (const TimelineRecord* timeline : timelines) {
    for (const Span& span : timeline->spans) used.insert(style_of(span));
    if (!timeline->violations.empty()) used.insert("violation");
  }
  out << R"(<p class="legend dim" aria-hidden="true">)";
  for (const auto& [style, label] : {std::pair{"command", "command"},
                                     {"stopped", "stopped by the run"},
                                     {"failed", "failed"},
                                     {"violation", "assertion failed"},
                                     {"service", "service up"},
                                     {"kill", "killed"},
                                     {"pause", "paused"},
                                     {"throttle", "throttled"},
                                     {"network", "network cut"},
                                     {"quiet", "quiet period"},
                                     {"waiting", "waiting for services"}}) {
    if (!used.contains(style)) continue;
    out << fmt::format(R"(<span><i class="{}"></i> {}</span> )", style, label);
  }
  out << "</p>\n";
}

}  // namespace assertcat::report

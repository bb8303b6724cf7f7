#include "output/report/html_excerpt.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::report {
namespace {

using Type = HistoryEntry::Type;

constexpr double kRounding = 1e-4;      // of the times in a record
constexpr size_t kMarkupPerLine = 160;  // with a notice of the gap before it
constexpr size_t kMaxFailures = 4;
constexpr size_t kMaxFaults = 5;

bool is_at(const Moment& moment, const HistoryEntry& entry) {
  if (entry.type != moment.type || entry.start != moment.start) return false;
  // An odd name stands escaped in the history, and is told by the rest.
  return std::abs(entry.time - moment.time) <= kRounding &&
         (entry.source == moment.source || contains(entry.source, "\\")) &&
         (moment.text.empty() || contains(entry.text, moment.text));
}

std::string_view first_bytes(std::string_view text, size_t count) {
  if (text.size() <= count) return text;
  while (count > 0 && (text[count] & 0xC0) == 0x80) --count;
  return text.substr(0, count);
}

// At least the size of markup(text).
size_t escaped_size(std::string_view text) {
  return text.size() + 5 * std::ranges::count_if(text, [](unsigned char c) {
                         return c < ' ' || c > '~' || c == '<' || c == '>' || c == '&' ||
                                c == '"' || c == '\'';
                       });
}

// A moment around which lines are kept. Each line's distance counts `before` or `after` times.
struct Anchor {
  Moment moment;
  float before = 0;
  float after = 0;
  size_t line = 0;
  bool is_found = false;
};

std::vector<Anchor> anchors_of(const TimelineRecord& timeline, std::span<const Moment> failures) {
  const double until = failures.empty() ? timeline.seconds : failures[0].time;
  std::vector<Anchor> anchors;
  for (const Moment& failure : failures.first(std::min(failures.size(), kMaxFailures))) {
    const float weight = anchors.empty() ? 1 : 3;
    anchors.push_back({failure, weight, 3 * weight});
  }
  size_t faults = 0;
  for (const Span& span : llvm::reverse(timeline.spans)) {
    if (!span.is_fault() || span.start > until || ++faults > kMaxFaults) continue;
    anchors.push_back({start_of(span), 12, 4});
    anchors.push_back({end_of(span), 12, 4});
  }
  anchors.push_back({{.time = timeline.seconds}, 12, 12});
  return anchors;
}

// What is remembered of every line, to choose among them.
class Outline {
 public:
  explicit Outline(std::vector<Anchor> anchors) : anchors_(std::move(anchors)) {}

  void add(const HistoryEntry& entry) {
    for (Anchor& anchor : anchors_) {
      if (anchor.is_found || entry.time > anchor.moment.time + kRounding) continue;
      anchor.line = lines_.size();
      anchor.is_found = is_at(anchor.moment, entry);
    }
    const uint32_t group = group_of(entry);
    lines_.push_back({group, group_sizes_[group]++,
                      kMarkupPerLine + escaped_size(entry.source) + escaped_size(entry.text)});
  }

  // The indexes of the best lines that fit, in order.
  [[nodiscard]] std::vector<size_t> choose(size_t bytes) const {
    std::vector<size_t> chosen(lines_.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    if (chosen.empty()) return chosen;
    const std::vector<float> ranks = rank_lines();
    const size_t most = std::min(chosen.size(), bytes / kMarkupPerLine + 1);
    std::ranges::partial_sort(chosen, chosen.begin() + static_cast<ptrdiff_t>(most), {},
                              [&](size_t line) { return std::pair(ranks[line], line); });
    size_t count = 0;
    for (size_t used = 0; count < most && used < bytes; ++count)
      used += lines_[chosen[count]].bytes;
    chosen.resize(count);
    std::ranges::sort(chosen);
    return chosen;
  }

 private:
  struct Line {
    uint32_t group = 0;
    uint32_t place = 0;  // in its group
    size_t bytes = 0;
  };

  static constexpr uint32_t kFaultsAndFailures = 0;

  // A source has three groups: its events, its output, and the start of it that may have failed.
  uint32_t group_of(const HistoryEntry& entry) {
    if (entry.type == Type::kFault || entry.type == Type::kHealed ||
        entry.type == Type::kViolation) {
      return kFaultsAndFailures;
    }
    const auto [source, is_new] = first_groups_.try_emplace(entry.source, group_sizes_.size());
    if (is_new) group_sizes_.resize(group_sizes_.size() + 3);
    const bool is_output = entry.type == Type::kOutput || entry.type == Type::kMoreOutput;
    if (!is_output) return source->second;
    return source->second + (entry.start == anchors_[0].moment.start ? 2 : 1);
  }

  [[nodiscard]] std::vector<float> rank_lines() const {
    constexpr float kFavoured = 0.1;
    std::vector<float> ranks(lines_.size(), std::numeric_limits<float>::max());
    for (const Anchor& anchor : anchors_) {
      std::vector<uint32_t> earlier(group_sizes_.size());
      for (size_t i = 0; i < anchor.line; ++i) ++earlier[lines_[i].group];
      for (size_t i = 0; i < lines_.size(); ++i) {
        const Line& line = lines_[i];
        const float distance =
            i < anchor.line
                ? anchor.before * static_cast<float>(earlier[line.group] - line.place)
                : anchor.after * static_cast<float>(line.place - earlier[line.group] + 1);
        ranks[i] =
            std::min(ranks[i], distance * (line.group == kFaultsAndFailures ? kFavoured : 1));
      }
      if (anchor.is_found) ranks[anchor.line] = 0;
    }
    if (anchors_[0].is_found) ranks[anchors_[0].line] = -1;
    return ranks;
  }

  std::vector<Anchor> anchors_;
  std::vector<Line> lines_;
  llvm::StringMap<uint32_t> first_groups_;
  std::vector<uint32_t> group_sizes_ = {0};
};

}  // namespace

Moment start_of(const Span& span) {
  if (span.is_fault())
    return {span.start, Type::kFault, 0, span.name, printable(span.fault_text())};
  if (span.type == Span::Type::kQuiet) return {span.start, Type::kQuiet};
  if (span.type == Span::Type::kWaiting) return {span.start, Type::kWaiting};
  return {span.start, Type::kStart, span.number, span.name};
}

Moment end_of(const Span& span) {
  if (span.is_fault()) return {span.end, Type::kHealed, 0, span.name, printable(span.fault_text())};
  return {span.end, Type::kExit, span.number, span.name};
}

Moment moment_of(const Violation& seen) {
  return {seen.time, Type::kViolation, seen.number, seen.name, in_quotes(seen.message)};
}

const Excerpt::Line* Excerpt::find(const Moment& moment) const {
  auto line = std::ranges::lower_bound(lines, moment.time - kRounding, {}, &Line::time);
  for (; line != lines.end() && line->time <= moment.time + kRounding; ++line) {
    if (is_at(moment, {line->time, line->source, line->start, line->type, line->text})) {
      return &*line;
    }
  }
  return nullptr;
}

const Excerpt::Line* Excerpt::find_near(const Moment& moment) const {
  if (const Line* line = find(moment); line != nullptr || lines.empty()) return line;
  const auto next = std::ranges::lower_bound(lines, moment.time - kRounding, {}, &Line::time);
  return next == lines.end() ? &lines.back() : &*next;
}

Excerpt read_excerpt(const TimelineRecord& timeline, std::span<const Moment> failures,
                     size_t bytes) {
  const std::string path = join_path(timeline.folder, kHistoryFile);
  if (!llvm::sys::fs::is_regular_file(path)) return {};
  Excerpt excerpt{.path = path};
  const size_t longest = std::max<size_t>(bytes / 50, 300);
  try {
    Outline outline(anchors_of(timeline, failures));
    read_history(path, [&](HistoryEntry entry) {
      entry.text = first_bytes(entry.text, longest);
      outline.add(entry);
    });
    const std::vector<size_t> chosen = outline.choose(bytes);
    excerpt.unreadable = read_history(path, [&](const HistoryEntry& entry) {
      const uint64_t index = excerpt.total++;
      if (excerpt.lines.size() == chosen.size() || chosen[excerpt.lines.size()] != index) return;
      const std::string_view text = first_bytes(entry.text, longest);
      excerpt.lines.push_back({index, entry.time, std::string(entry.source), entry.start,
                               entry.type, std::string(text), entry.text.size() - text.size()});
    });
  } catch (const Error& error) {
    excerpt.error = error.what();
  }
  return excerpt;
}

}  // namespace assertcat::report

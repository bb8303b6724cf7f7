#include "output/report/html_history.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "output/report/wording.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

using Line = Excerpt::Line;
using Type = HistoryEntry::Type;

// A line's class, and the words before its text.
std::pair<std::string_view, std::string_view> style_of(const Line& line, bool is_failure) {
  if (is_failure) return {"bad", "FAIL "};
  switch (line.type) {
    case Type::kOutput:
      return {"out", ""};
    case Type::kMoreOutput:
      return {"out more", ""};
    case Type::kFault:
      return {"fault", "FAULT "};
    case Type::kOmitted:
      return {"capped", ""};
    case Type::kHealed:
      return {"healed", ""};
    case Type::kStart:
      return {"event", "started"};
    case Type::kWaiting:
      return {"event", "waiting "};
    case Type::kSetupComplete:
      return {"event", "setup "};
    case Type::kHit:
      return {"event", "hit: "};
    default:
      return {"event", ""};
  }
}

std::string label_of(const Line& line) {
  return line.start == 0 ? line.source : fmt::format("{}#{}", line.source, line.start);
}

void print_gap(llvm::raw_ostream& out, uint64_t count) {
  if (count == 0) return;
  out << fmt::format(R"(<li class="gap"><b>{}</b> line{} left out)", count, count == 1 ? "" : "s");
}

// Gives each source's number in the filter.
std::map<std::string_view, size_t> print_filter(llvm::raw_ostream& out, const Excerpt& excerpt,
                                                bool is_terse) {
  std::map<std::string_view, size_t> sources;
  for (const Line& line : excerpt.lines) {
    if (!line.source.empty()) sources.try_emplace(line.source, sources.size() + 1);
  }
  const auto choice = [&](std::string_view value, std::string_view name) {
    out << fmt::format(R"(<label><input type="checkbox" autocomplete="off" value="{}"> {}</label>)",
                       value, markup(name));
  };
  out << R"(<div class="scripted"><fieldset><legend>Show only</legend>)";
  choice("none", "faults and failures");
  for (const auto& [name, number] : sources) choice(std::to_string(number), name);
  out << R"(</fieldset><label><input type="checkbox" autocomplete="off" class="routine")"
      << (is_terse ? "" : " checked") << "> With starts, exits and passing hits</label></div>";
  return sources;
}

void print_extent(llvm::raw_ostream& out, const Excerpt& excerpt) {
  const bool is_whole = excerpt.lines.size() == excerpt.total &&
                        std::ranges::none_of(excerpt.lines, &Line::cut_bytes);
  out << R"(<p class="extent dim">)"
      << (is_whole ? fmt::format("All {} of", counted(excerpt.total, "line"))
                   : fmt::format("{} of {}, the nearest to failures and faults. The whole is in",
                                 excerpt.lines.size(), counted(excerpt.total, "line")))
      << " <code>" << markup(excerpt.path) << "</code></p>";
  if (excerpt.unreadable == 0) return;
  out << fmt::format(R"(<p class="warning">{} of that file could not be read.</p>)",
                     counted(excerpt.unreadable, "line"));
}

}  // namespace

std::string HistoryView::href(const Moment& moment) const {
  const Line* line = excerpt.find_near(moment);
  return line == nullptr ? "" : fmt::format(R"( href="#{}-{}")", id, line->index);
}

void HistoryView::print(llvm::raw_ostream& out, const Moment* focus) const {
  if (!excerpt.error.empty()) {
    out << R"(<p class="warning">)" << markup(excerpt.error) << "</p>";
    return;
  }
  if (excerpt.path.empty()) {
    out << R"(<p class="dim">This timeline has no history. What it printed is in <code>)"
        << markup(timeline.folder) << "</code></p>";
    return;
  }
  std::set<const Line*> failed_exits;
  for (const Span& span : timeline.spans) {
    if (span.failed()) failed_exits.insert(excerpt.find(end_of(span)));
  }
  const Line* focused = focus == nullptr ? nullptr : excerpt.find_near(*focus);
  // Routine events would push the faults and the output out of sight.
  const bool is_terse = std::ranges::count(excerpt.lines, Type::kOutput, &Line::type) > 0;
  out << fmt::format(R"(<div class="history{}">)", is_terse ? " terse" : "");
  std::map<std::string_view, size_t> sources = print_filter(out, excerpt, is_terse);
  size_t width = 0;
  for (const Line& line : excerpt.lines) width = std::max(width, label_of(line).size());
  out << R"(<ol tabindex="0" aria-label="History: seconds, source and text")"
      << fmt::format(R"( style="--source:{}ch">)", width + 1) << '\n';
  uint64_t next = 0;
  for (const Line& line : excerpt.lines) {
    print_gap(out, line.index - std::exchange(next, line.index + 1));
    const auto [style, words] =
        style_of(line, line.type == Type::kViolation || failed_exits.contains(&line));
    out << fmt::format(R"(<li id="{}-{}" class="{}{}" data-source="{}"><time>{:.3f}</time> )", id,
                       line.index, style, &line == focused ? " focus" : "", sources[line.source],
                       line.time)
        << "<b>" << markup(label_of(line)) << "</b> <span>" << words << markup(line.text);
    if (line.cut_bytes > 0) out << "<em> … and " << counted(line.cut_bytes, "byte") << "</em>";
    out << "</span>\n";
  }
  print_gap(out, excerpt.total - next);
  out << "</ol>";
  print_extent(out, excerpt);
  out << "</div>\n";
}

}  // namespace assertcat::report

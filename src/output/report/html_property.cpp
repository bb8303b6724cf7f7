#include "output/report/html_property.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "output/report/html_faults.h"
#include "output/report/html_parts.h"
#include "output/report/html_picture.h"
#include "output/report/html_timeline.h"
#include "output/report/wording.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

// What all the failures share, so that the page opens at once however many there are.
constexpr size_t kMaxHistories = 30;
constexpr size_t kHistoryBytes = 900'000;
constexpr size_t kBars = 3'000;
constexpr size_t kLinks = 10'000;

constexpr size_t kMaxBytesOfOne = 150'000;
constexpr ptrdiff_t kLinksInSight = 20;

// When the property first failed in that timeline.
std::optional<Moment> failure_in(const TimelineRecord& timeline, const Property& property,
                                 std::string_view source) {
  if (!property.is_default) {
    const auto seen = std::ranges::find(timeline.violations, property.message, &Violation::message);
    return seen == timeline.violations.end() ? std::nullopt : std::optional(moment_of(*seen));
  }
  const auto span = std::ranges::find_if(
      timeline.spans, [&](const Span& each) { return each.failed() && each.name == source; });
  return span == timeline.spans.end() ? std::nullopt : std::optional(end_of(*span));
}

class PropertyPrinter {
 public:
  PropertyPrinter(llvm::raw_ostream& out, const Report& report,
                  std::span<const TimelineRecord* const> on_page)
      : out_(out),
        runs_(report.runs),
        on_page_(on_page.begin(), on_page.end()),
        failures_(std::ranges::count_if(
            report.properties, [](const Property& each) { return each.incidents.has_value(); })) {}

  void print(const Property& property) {
    print_summary(property);
    if (property.example) fact("details", code(property.example->details));
    fact("why", markup(property.reason));
    if (!property.waiver.empty()) fact("waiver", user_text(property.waiver));
    if (!property.is_declared) fact("note", kUndeclared);
    fact("at", code(where(property)));
    if (property.incidents) {
      print_failure(property, *property.incidents);
    } else {
      print_evidence(property);
      out_ << "</dl>";
    }
    out_ << "</details>\n";
  }

 private:
  static std::string code(std::string_view text) {
    return text.empty() ? "" : "<code>" + user_text(text) + "</code>";
  }

  void fact(std::string_view label, std::string_view html) {
    if (!html.empty()) out_ << "<dt>" << label << "</dt> <dd>" << html << "</dd> ";
  }

  [[nodiscard]] const TimelineRecord& record_of(const Incidents::Timeline& place) const {
    return *std::ranges::lower_bound(runs_[place.run].timelines, place.number, {},
                                     &TimelineRecord::number);
  }

  void print_summary(const Property& property) {
    std::string timelines;
    if (property.incidents) {
      for (const Incidents::Timeline& place : property.incidents->timelines) {
        if (!on_page_.contains(&record_of(place))) continue;
        timelines += timeline_id(place.run, place.number) + ' ';
      }
    }
    out_ << fmt::format(
        R"(<details class="property {0}{1}{2}" data-kind="{3}" data-timelines="{4}"{5}><summary>)"
        R"(<span class="verdict">{0}</span> <bdi class="message">{6}</bdi> )"
        R"(<span class="dim">{7} true · {8} false</span> <span class="dim kind">{3}</span>)"
        "</summary><dl>",
        verdict_of(property), property.hits() == 0 ? " unreached" : "",
        property.is_declared ? "" : " undeclared", name_of(property.kind), timelines,
        property.passed && !property.is_waived ? "" : " open", markup(property.message),
        property.true_hits, property.false_hits);
  }

  void print_evidence(const Property& property) {
    if (property.example) {
      fact("output", code(property.example->output));
      if (!property.example->origin.empty()) {
        fact("from", "<code>" + markup(property.example->origin) + "</code>");
      }
    }
    if (!property.repeat.empty()) fact("repeat", copyable(property.repeat));
  }

  [[nodiscard]] std::string links_to_timelines(const Incidents& incidents) const {
    const size_t most = std::max<size_t>(kLinks / failures_, 1);
    std::vector<std::string> links;
    for (const Incidents::Timeline& place : incidents.timelines) {
      if (links.size() == most || !on_page_.contains(&record_of(place))) continue;
      links.push_back(fmt::format(R"(<a href="#{}">{}</a>)", timeline_id(place.run, place.number),
                                  timeline_name(runs_, place.run, place.number)));
    }
    if (const size_t rest = incidents.timelines.size() - links.size(); rest > 0) {
      links.push_back(fmt::format("{} not linked here", rest));
    }
    // The rest are folded, or the keyboard would have to pass them all.
    const auto folded = links.begin() + std::min(std::ssize(links), kLinksInSight);
    std::string html =
        fmt::format("<strong>in {} of {}</strong>: {}", incidents.timelines.size(),
                    counted(incidents.out_of, "timeline"), llvm::join(links.begin(), folded, ", "));
    if (folded == links.end()) return html;
    return fmt::format("{}<details><summary>The others</summary>{}</details>", html,
                       llvm::join(folded, links.end(), ", "));
  }

  static std::string faults_before(const Incidents& incidents, const HistoryView& history) {
    if (incidents.faults.empty()) return "none before it";
    std::string list = R"(<ol class="events">)";
    const size_t all = std::ranges::count_if(history.timeline.spans, [&](const Span& span) {
      return span.is_fault() && span.start <= incidents.time;
    });
    if (all > incidents.faults.size()) {
      list += fmt::format(R"(<li class="dim">{} earlier, then:)", all - incidents.faults.size());
    }
    for (const Span& fault : incidents.faults) {
      list += fmt::format(
          R"(<li><a{}>{:.3f} to {:.3f} s</a> <span><i class="{}"></i> {}, {}</span>)",
          history.href(start_of(fault)), fault.start, fault.end, name_of(fault.type),
          fault_html(fault),
          fault.end >= incidents.time
              ? "<strong>in force at the failure</strong>"
              : fmt::format("ended {:.3f} s before the failure", incidents.time - fault.end));
    }
    return list + "</ol>";
  }

  // Only the timelines of a template in which it failed could have shown it.
  [[nodiscard]] std::string compare_faults(const Property& property,
                                           const Incidents& incidents) const {
    std::set<const TimelineRecord*> failing;
    std::set<std::string_view> templates;
    for (const Incidents::Timeline& place : incidents.timelines) {
      failing.insert(&record_of(place));
      templates.insert(record_of(place).template_name);
    }
    std::vector<Trial> trials;
    for (const RunRecord& run : runs_) {
      for (const TimelineRecord& timeline : run.timelines) {
        if (!templates.contains(timeline.template_name)) continue;
        Trial& trial = trials.emplace_back(Trial{&timeline});
        if (!failing.contains(&timeline)) continue;
        if (const auto failure = failure_in(timeline, property, incidents.source)) {
          trial.failed_at = failure->time;
        }
      }
    }
    return fault_table(trials);
  }

  void print_failure(const Property& property, const Incidents& incidents) {
    const Incidents::Timeline& first = incidents.timelines.front();
    const TimelineRecord& timeline = record_of(first);
    const Moment failure =
        failure_in(timeline, property, incidents.source).value_or(Moment{incidents.time});
    const size_t sharers = std::min(failures_, kMaxHistories);
    const bool has_room = histories_++ < kMaxHistories;
    HistoryView history{timeline, fmt::format("f{}", histories_)};
    if (has_room) {
      history.excerpt =
          read_excerpt(timeline, {&failure, 1}, std::min(kHistoryBytes / sharers, kMaxBytesOfOne));
    }
    const std::string name = timeline_name(runs_, first.run, first.number);
    fact("failed", links_to_timelines(incidents));
    fact("first",
         fmt::format("<a{}>{:.3f} s into timeline {}</a>{}", history.href(failure), incidents.time,
                     name, incidents.source.empty() ? "" : ", in " + code(incidents.source)));
    fact("faults", faults_before(incidents, history));
    if (has_room) fact("pattern", compare_faults(property, incidents));
    print_evidence(property);
    fact("run", R"(<code class="dim">)" + markup_lines(runs_[first.run].command) + "</code>");
    if (const std::set<std::string>& names = runs_[first.run].variables; !names.empty()) {
      fact("with", code(llvm::join(names, ", ")) +
                       " set. No value is recorded, so a replay needs the same from you");
    }
    if (!has_room) {
      fact("history", code(incidents.history));
      out_ << "</dl>";
      return;
    }
    out_ << R"(</dl><div class="scene"><h3>What happened in timeline )" << name << "</h3>";
    print_picture(out_, history, kBars / sharers);
    const TimelineRecord* const drawn = &timeline;
    print_legend(out_, {&drawn, 1});
    history.print(out_, &failure);
    out_ << "</div>";
  }

  llvm::raw_ostream& out_;
  std::span<const RunRecord> runs_;
  std::set<const TimelineRecord*> on_page_;
  size_t failures_;  // in runs
  size_t histories_ = 0;
};

}  // namespace

void print_properties(llvm::raw_ostream& out, const Report& report,
                      std::span<const TimelineRecord* const> on_page) {
  PropertyPrinter printer(out, report, on_page);
  for (const Property& property : report.properties) printer.print(property);
}

}  // namespace assertcat::report

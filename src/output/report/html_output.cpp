#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "output/report/html_assets.h"
#include "output/report/html_timeline.h"
#include "output/report/output.h"
#include "output/report/wording.h"

namespace assertcat::report {
namespace {

void print_filters(llvm::raw_ostream& out, const Report& report) {
  const auto button = [&](std::string_view value, std::string_view label, auto matches) {
    const auto count = std::ranges::count_if(report.properties, matches);
    if (count == 0) return;
    out << fmt::format(R"(<button value="{}" aria-pressed="{}">{} {}</button>)", value,
                       value == "property", label, count);
  };
  out << "<nav>";
  button("property", "All", [](const Property&) { return true; });
  button("fail", "Failed", [](const Property& property) { return !property.passed; });
  button("pass", "Passed",
         [](const Property& property) { return property.passed && !property.is_waived; });
  button("waived", "Waived", [](const Property& property) { return property.is_waived; });
  button("unreached", "Never reached", [](const Property& p) { return p.hits() == 0; });
  button("undeclared", "Not cataloged", [](const Property& p) { return !p.is_declared; });
  out << R"(<select id="kind" aria-label="Kind"><option value="">Every kind</option>)";
  std::set<Kind> kinds;
  for (const Property& property : report.properties) kinds.insert(property.kind);
  for (const Kind kind : kinds) out << "<option>" << name_of(kind) << "</option>";
  out << R"(</select><input id="search" type="search" aria-label="Search" )"
         R"(placeholder="Search messages, files and details"></nav>)"
      << '\n';
}

void print_property(llvm::raw_ostream& out, const Property& property) {
  out << fmt::format(
      R"(<details class="property {0}{1}{2}" data-kind="{3}"{4}><summary>)"
      R"(<span class="verdict">{0}</span> <span class="message">{5}</span> )"
      R"(<span class="dim">{6} true · {7} false</span> <span class="dim kind">{3}</span>)"
      "</summary><dl>",
      verdict_of(property), property.hits() == 0 ? " unreached" : "",
      property.is_declared ? "" : " undeclared", name_of(property.kind),
      property.passed && !property.is_waived ? "" : " open", markup(property.message),
      property.true_hits, property.false_hits);
  for (const auto& [label, text] : facts_of(property)) {
    out << "<dt>" << label << "</dt> <dd>" << markup_lines(text) << "</dd> ";
  }
  out << "</dl></details>\n";
}

void print_timelines(llvm::raw_ostream& out, const Report& report) {
  out << R"(<h2>Timelines</h2><p class="legend dim">)";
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
    out << fmt::format(R"(<span><i class="{}"></i> {}</span> )", style, label);
  }
  out << "</p>\n";
  for (const RunRecord& run : report.runs) {
    for (const TimelineRecord& timeline : run.timelines) print_timeline_html(out, run, timeline);
  }
  out << R"(<p class="dim">)" << markup(kNotDeterministic) << "</p>\n";
}

}  // namespace

void print_html(llvm::raw_ostream& out, const Report& report) {
  out << fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0} · assertcat</title><style>{1}</style></head><body>
<header><h1 class="{2}">{0}</h1><p class="dim">{3}</p>
)",
                     headline(report), kPageStyle, report.failures() > 0 ? "fail" : "pass",
                     extent(report));
  for (const std::string& text : report.warnings) {
    out << R"(<p class="warning">Warning: )" << markup(text) << "</p>\n";
  }
  for (const std::string& text : report.notes) out << "<p>Note: " << markup(text) << "</p>\n";
  out << "</header>\n";
  print_filters(out, report);
  out << R"(<main><div id="properties">)";
  for (const Property& property : report.properties) print_property(out, property);
  out << R"(<p id="nothing" class="dim" hidden>No property matches.</p></div>)" << '\n';
  if (!report.runs.empty()) print_timelines(out, report);
  out << "</main><script>" << kPageScript << "</script></body></html>\n";
}

}  // namespace assertcat::report

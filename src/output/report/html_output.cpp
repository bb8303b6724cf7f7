#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "output/report/html_assets.h"
#include "output/report/html_property.h"
#include "output/report/html_timeline.h"
#include "output/report/output.h"
#include "output/report/wording.h"

namespace assertcat::report {
namespace {

void print_filters(llvm::raw_ostream& out, const Report& report) {
  const auto button = [&](std::string_view value, std::string_view label, auto matches) {
    const auto count = std::ranges::count_if(report.properties, matches);
    if (count == 0) return;
    out << fmt::format(R"(<button value="{}" aria-pressed="{}">{} <span>{}</span></button>)", value,
                       value == "property", label, count);
  };
  out << R"(<div id="filters" class="scripted" role="search">)";
  button("property", "All", [](const Property&) { return true; });
  button("fail", "Failed", [](const Property& property) { return !property.passed; });
  button("pass", "Passed", [](const Property& p) { return p.passed && !p.is_waived; });
  button("waived", "Waived", [](const Property& property) { return property.is_waived; });
  button("unreached", "Never reached", [](const Property& p) { return p.hits() == 0; });
  button("undeclared", "Not cataloged", [](const Property& p) { return !p.is_declared; });
  out << R"(<select id="kind" aria-label="Kind" autocomplete="off">)"
         R"(<option value="">Every kind</option>)";
  std::set<Kind> kinds;
  for (const Property& property : report.properties) kinds.insert(property.kind);
  for (const Kind kind : kinds) out << "<option>" << name_of(kind) << "</option>";
  out << R"(</select><input id="search" type="search" aria-label="Search" autocomplete="off" )"
         R"(placeholder="Search messages, files, details and output"></div>)"
         R"(<p id="status" class="dim" role="status"></p>)"
      << '\n';
}

}  // namespace

void print_html(llvm::raw_ostream& out, const Report& report) {
  out << fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0} · assertcat</title><style>{1}</style>
<noscript><style>.scripted {{ display: none !important; }}
.history.terse .event {{ display: grid; }}</style></noscript></head><body>
<header><h1 class="{2}">{0}</h1><p class="dim">{3}</p>
)",
                     headline(report), kPageStyle, report.failures() > 0 ? "fail" : "pass",
                     extent(report));
  for (const std::string& text : report.warnings) {
    out << R"(<p class="warning">Warning: )" << markup(text) << "</p>\n";
  }
  for (const std::string& text : report.notes) out << "<p>Note: " << markup(text) << "</p>\n";
  out << "</header><main>\n";
  print_filters(out, report);
  const std::vector<const TimelineRecord*> timelines = choose_timelines(report.runs);
  out << R"(<h2 class="unseen">Properties</h2><div id="properties">)";
  print_properties(out, report, timelines);
  out << "</div>\n";
  if (!timelines.empty()) print_timelines(out, report.runs, timelines);
  out << "</main><script>" << kPageScript << "</script></body></html>\n";
}

}  // namespace assertcat::report

#include <fmt/core.h>

#include "output/report/output.h"
#include "output/report/wording.h"

namespace assertcat::report {
namespace {

// Logs alone have no times.
std::string time_attribute(const Report& report, double seconds) {
  return report.runs.empty() ? "" : fmt::format(R"( time="{:.3f}")", seconds);
}

double seconds_of(const Report& report) {
  double seconds = 0;
  for (const RunRecord& run : report.runs) {
    for (const TimelineRecord& timeline : run.timelines) seconds += timeline.seconds;
  }
  return seconds;
}

void print_case(llvm::raw_ostream& out, const Report& report, const Property& property) {
  out << fmt::format(R"(    <testcase name="{}" classname="{}")", markup(property.message),
                     name_of(property.kind));
  if (const Location& location = property.place.location; !location.file.empty()) {
    out << fmt::format(R"( file="{}" line="{}")", markup(location.file), location.line);
  }
  out << time_attribute(report, property.seconds);
  if (property.is_waived) {
    out << fmt::format(">\n      <skipped message=\"{}; waived: {}\"/>\n    </testcase>\n",
                       markup(property.reason), markup(property.waiver));
    return;
  }
  if (property.passed) {
    out << "/>\n";
    return;
  }
  out << fmt::format(">\n      <failure message=\"{}\" type=\"{}\">", markup(property.reason),
                     name_of(property.kind));
  for (const auto& [label, text] : facts_of(property)) {
    out << label << ": " << markup_lines(text) << '\n';
  }
  out << "</failure>\n    </testcase>\n";
}

}  // namespace

void print_junit(llvm::raw_ostream& out, const Report& report) {
  const std::string counts =
      fmt::format(R"(name="assertcat" tests="{}" failures="{}" errors="0" skipped="{}"{})",
                  report.properties.size(), report.failures(), report.waived(),
                  time_attribute(report, seconds_of(report)));
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << "<testsuites " << counts << ">\n  <testsuite " << counts << ">\n";
  for (const Property& property : report.properties) print_case(out, report, property);
  out << "    <system-err>";
  for (const std::string& text : report.warnings) out << "warning: " << markup(text) << '\n';
  for (const std::string& text : report.notes) out << "note: " << markup(text) << '\n';
  out << "</system-err>\n  </testsuite>\n</testsuites>\n";
}

}  // namespace assertcat::report

#include "cli/report/report_printing.h"

#include <algorithm>

#include <fmt/core.h>

#include "output/report/output.h"
#include "support/text.h"

namespace assertcat::cli {

std::vector<std::string> report_formats() { return {"text", "json", "junit", "html"}; }

ExitCode print_report(const Context& context, const report::Report& report) {
  context.progress.clear();
  const std::string& format = context.options.format;
  if (format == "text") report::print_text(context.out, report);
  if (format == "json") report::print_json(context.out.stream, report);
  if (format == "junit") report::print_junit(context.out.stream, report);
  if (format == "html") report::print_html(context.out.stream, report);
  context.out.stream.flush();

  for (const std::string& warning : report.warnings) context.warn(warning);
  for (const std::string& note : report.notes) context.note(note);
  if (report.blank_lines > 0) context.note("skipped " + counted(report.blank_lines, "blank line"));
  const size_t undeclared =
      std::ranges::count(report.properties, false, &report::Property::is_declared);
  if (undeclared > 0) {
    context.note(fmt::format(
        "{} hit but never cataloged or declared; such an assertion cannot fail for never being "
        "reached",
        counted(undeclared, "message was", "messages were")));
  }
  return report.failures() > 0 ? ExitCode::kInputAtFault : ExitCode::kDone;
}

}  // namespace assertcat::cli

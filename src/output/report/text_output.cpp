#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "output/report/output.h"
#include "output/report/wording.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

void print_pass(const Terminal& out, const Property& property, size_t kind_width) {
  out.stream << out.paint(Paint::kGreen, "pass")
             << fmt::format("  {:<{}}  ", name_of(property.kind), kind_width)
             << in_quotes(property.message);
  if (property.hits() == 0) out.stream << out.paint(Paint::kDim, "  (never reached)");
  if (!property.waiver.empty()) out.stream << out.paint(Paint::kDim, "  (needed no waiver)");
  if (!property.is_declared) {
    out.stream << out.paint(Paint::kYellow, fmt::format("  ({})", kUndeclared));
  }
  out.stream << '\n';
}

}  // namespace

void print_in_full(const Terminal& out, const Property& property) {
  out.stream << (property.is_waived ? out.paint(Paint::kYellow, "WAIVED")
                                    : out.paint(Paint::kRed, "FAIL"))
             << "  " << name_of(property.kind) << "  "
             << out.paint(Paint::kBold, in_quotes(property.message)) << '\n';
  for (const auto& [label, text] : facts_of(property)) {
    std::string margin = out.paint(Paint::kDim, fmt::format("{:>9}:", label));
    for (const llvm::StringRef line : llvm::split(text, '\n')) {
      out.stream << margin << ' ' << line << '\n';
      margin.assign(10, ' ');
    }
  }
  out.stream << '\n';
}

void print_text(const Terminal& out, const Report& report) {
  const size_t failures = report.failures();
  const std::span passes = std::span(report.properties).subspan(failures + report.waived());
  for (const Property& property : std::span(report.properties).first(failures + report.waived())) {
    print_in_full(out, property);
  }
  size_t kind_width = 0;
  for (const Property& property : passes) {
    kind_width = std::max(kind_width, name_of(property.kind).size());
  }
  for (const Property& property : passes) print_pass(out, property, kind_width);
  if (!passes.empty()) out.stream << '\n';
  out.stream << out.paint(failures > 0 ? Paint::kRed : Paint::kGreen, headline(report)) << " ("
             << extent(report);
  if (report.torn_lines > 0) out.stream << ", " << counted(report.torn_lines, "torn line");
  out.stream << ")\n";
}

}  // namespace assertcat::report

#include "output/scan/findings_text.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

#include "audit/rule.h"
#include "output/scan/wrap.h"
#include "support/text.h"

namespace assertcat {
namespace {

using audit::Finding;
using audit::Severity;

constexpr size_t kShownInFull = 2;
constexpr size_t kShownAtAll = 25;
constexpr size_t kAdviceIndent = 7;

Paint paint_of(Severity severity) {
  constexpr std::array kPaints = {Paint::kRed, Paint::kYellow, Paint::kBlue};
  return kPaints[static_cast<size_t>(severity)];
}

std::string source_for_terminal(std::string_view text) {
  return printable(llvm::join(llvm::to_vector(llvm::split(text, '\t')), "    "));
}

size_t width_of(std::string_view shown) {
  const int width = llvm::sys::unicode::columnWidthUTF8(shown);
  return width >= 0 ? width : count_code_points(shown);
}

void print_excerpt(const Terminal& out, const audit::Place& place, char mark, Paint paint) {
  if (!place.excerpt) return;
  const audit::Excerpt& excerpt = *place.excerpt;
  size_t number = place.location.line;
  const size_t width =
      std::max<size_t>(2, std::to_string(number + excerpt.next_lines.size()).size());
  const auto print_row = [&](std::string_view label, std::string_view text) {
    out.stream << out.paint(Paint::kDim, fmt::format("{:>{}} |", label, width))
               << (text.empty() ? "" : " ") << text << '\n';
  };
  const std::string before = source_for_terminal(excerpt.before);
  const std::string marked = source_for_terminal(excerpt.marked);
  const std::string underline(std::max<size_t>(1, width_of(marked)), mark);
  print_row("", "");
  print_row(std::to_string(number), before + marked + source_for_terminal(excerpt.after));
  print_row("", std::string(width_of(before), ' ') + out.paint(paint, underline));
  for (const std::string& line : excerpt.next_lines)
    print_row(std::to_string(++number), source_for_terminal(line));
}

void print_headline(const Terminal& out, const Finding& finding, std::string_view ending = {}) {
  const std::string label = fmt::format("{}[{}]", name_of(*finding.severity), finding.rule->id);
  out.stream << fmt::format(
      "{}: {}: {}{}\n", out.paint(Paint::kBold, to_string(finding.place.location)),
      out.paint(paint_of(*finding.severity), label), printable(finding.message), ending);
}

void print_in_full(const Terminal& out, const Finding& finding) {
  print_headline(out, finding);
  print_excerpt(out, finding.place, '^', paint_of(*finding.severity));
  if (!finding.first) return;
  out.stream << out.paint(Paint::kBold, to_string(finding.first->location))
             << ": first used here\n";
  print_excerpt(out, *finding.first, '-', Paint::kBlue);
}

void print_advice(const Terminal& out, std::string_view label, std::string_view text) {
  out.stream << "  " << out.paint(Paint::kCyan, label) << ' '
             << wrap(printable(text), kAdviceIndent);
}

void print_fix(const Terminal& out, const Finding& finding) {
  print_advice(out, "fix:", finding.help);
  for (const std::string& line : finding.paste) {
    out.stream.indent(kAdviceIndent + 2) << out.paint(Paint::kGreen, printable(line)) << '\n';
  }
}

void print_one_rule(const Terminal& out, std::span<const Finding> findings, Fold fold) {
  const size_t shown =
      fold == Fold::kRepeats ? std::min(findings.size(), kShownAtAll) : findings.size();
  bool needs_gap = false;
  for (size_t index = 0; index < shown; ++index) {
    const Finding& finding = findings[index];
    const bool in_full = fold == Fold::kNothing || index < kShownInFull;
    if (in_full) {
      print_in_full(out, finding);
    } else {
      print_headline(out, finding,
                     finding.first ? ", first at " + to_string(finding.first->location) : "");
    }
    if (index == 0) print_advice(out, "why:", finding.rule->why);
    const bool has_own_fix = index == 0 || finding.full_help() != findings[index - 1].full_help();
    if (has_own_fix) print_fix(out, finding);
    needs_gap = !in_full && !has_own_fix;
    if (!needs_gap) out.stream << '\n';
  }
  if (shown < findings.size()) {
    out.stream << fmt::format("... and {} more of {}; -v shows them all\n", findings.size() - shown,
                              findings.front().rule->id);
    needs_gap = true;
  }
  if (needs_gap) out.stream << '\n';
}

}  // namespace

void print_findings(const Terminal& out, const audit::Findings& findings, Fold fold) {
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    for (auto first = findings.begin(); first != findings.end();) {
      const auto end = std::find_if(first, findings.end(), [&](const Finding& finding) {
        return finding.rule != first->rule || finding.severity != first->severity;
      });
      if (first->severity == severity) print_one_rule(out, {first, end}, fold);
      first = end;
    }
  }
}

std::string summarize(const audit::Findings& findings) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    if (const size_t count = count_of(findings, severity))
      counts.push_back(counted(count, name_of(severity)));
  }
  return counts.empty() ? "no findings" : llvm::join(counts, ", ");
}

}  // namespace assertcat

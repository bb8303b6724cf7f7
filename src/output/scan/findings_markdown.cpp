#include "output/scan/findings_markdown.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/rule.h"
#include "output/scan/findings_text.h"
#include "support/text.h"

namespace assertcat {
namespace {

using audit::Finding;

// With the headings, these stay below the limit.
constexpr size_t kMaxFindingsBytes = 36'000;
constexpr size_t kMaxPropertiesBytes = 18'000;
constexpr size_t kMaxBlockBytes = 2'000;
constexpr size_t kMaxLineBytes = 500;

std::string shortened(std::string_view text) {
  std::string line = printable(text);
  if (line.size() <= kMaxLineBytes) return line;
  size_t end = kMaxLineBytes;
  while ((line[end] & 0xC0) == 0x80) --end;
  return line.substr(0, end) + "...";
}

// More backticks than the text has in a row.
std::string fence_for(std::string_view text, size_t least) {
  std::string fence(least, '`');
  while (contains(text, fence)) fence += '`';
  return fence;
}

std::string code_span(std::string_view text) {
  const std::string line = shortened(text);
  const std::string fence = fence_for(line, 1);
  const bool needs_gaps = fence.size() > 1 || line.empty() || line.starts_with(' ');
  return fmt::format("{0}{1}{2}{1}{0}", fence, needs_gaps ? " " : "", line);
}

std::string code_block(const std::vector<std::string>& lines, std::string_view indent) {
  std::string text;
  for (const std::string& line : lines) {
    const bool is_full = text.size() > kMaxBlockBytes;
    text += fmt::format("{}{}\n", indent, is_full ? "..." : shortened(line));
    if (is_full) break;
  }
  return fmt::format("{0}{1}text\n{2}{0}{1}\n", indent, fence_for(text, 3), text);
}

std::string item_for(const Finding& finding, const Finding* previous) {
  std::string text;
  const bool starts_group = previous == nullptr || previous->rule != finding.rule ||
                            previous->severity != finding.severity;
  if (starts_group) {
    text += fmt::format("\n**{}: {}.** {}\n\n", name_of(*finding.severity), finding.rule->id,
                        finding.rule->why);
  }
  text += fmt::format("- {}: {}", code_span(to_string(finding.place.location)),
                      code_span(finding.message));
  if (finding.first) text += ", first at " + code_span(to_string(finding.first->location));
  text += '\n';
  if (finding.rule->topic != audit::Topic::kBaseline &&
      (starts_group || previous->full_help() != finding.full_help())) {
    std::vector<std::string> lines = {"fix: " + finding.help};
    llvm::append_range(lines, finding.paste);
    text += code_block(lines, "  ");
  }
  return text;
}

// The gravest first, so that what does not fit matters least.
void print_section(llvm::raw_ostream& out, std::string_view title,
                   std::vector<const Finding*> findings, size_t room) {
  if (findings.empty()) return;
  std::ranges::sort(findings, {},
                    [](const Finding* finding) { return std::pair(*finding->severity, finding); });
  out << "\n### " << title << '\n';
  for (size_t index = 0; index < findings.size(); ++index) {
    const std::string item = item_for(*findings[index], index > 0 ? findings[index - 1] : nullptr);
    if (item.size() > room) {
      out << fmt::format("\nThere is no room for {} more; `--format text -v` shows them all.\n",
                         findings.size() - index);
      return;
    }
    out << item;
    room -= item.size();
  }
}

}  // namespace

void print_findings_markdown(llvm::raw_ostream& out, const audit::Findings& findings,
                             std::string_view verdict, std::string_view scope) {
  std::vector<const Finding*> faults;
  std::vector<const Finding*> changes;
  for (const Finding& finding : findings) {
    (finding.rule->topic == audit::Topic::kBaseline ? changes : faults).push_back(&finding);
  }
  out << "## assertcat: " << summarize(findings) << "\n\n" << code_span(verdict) << '\n';
  print_section(out, "Findings", std::move(faults), kMaxFindingsBytes);
  print_section(out, "Properties", std::move(changes), kMaxPropertiesBytes);
  if (scope.empty()) return;
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(scope, '\n')) lines.emplace_back(line);
  out << "\n<details><summary>What was checked</summary>\n\n"
      << code_block(lines, "") << "\n</details>\n";
}

}  // namespace assertcat

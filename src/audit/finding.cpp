#include "audit/finding.h"

#include <algorithm>
#include <array>

namespace assertcat::audit {

std::string_view name_of(Severity severity) {
  constexpr std::array kNames = {"error", "warning", "note"};
  return kNames[static_cast<size_t>(severity)];
}

std::string Finding::full_help() const {
  std::string text = help;
  for (const std::string& line : paste) text += '\n' + line;
  return text;
}

size_t count_of(const Findings& findings, Severity severity) {
  return std::ranges::count(findings, severity, &Finding::severity);
}

bool any_fails(const Findings& findings, bool strict) {
  return count_of(findings, Severity::kError) > 0 ||
         (strict && count_of(findings, Severity::kWarning) > 0);
}

}  // namespace assertcat::audit

// Findings for people.
#pragma once

#include "audit/finding.h"
#include "support/terminal.h"

namespace assertcat {

enum class Fold { kRepeats, kNothing };

// Findings of one rule must be adjacent. Its "why" is printed once, and a fix only where it differs
// from the one before. With kRepeats, later findings of a rule shrink to a line and then to a
// count.
void print_findings(const Terminal& out, const audit::Findings& findings, Fold fold);

// "2 errors, 1 warning", or "no findings".
[[nodiscard]] std::string summarize(const audit::Findings& findings);

}  // namespace assertcat

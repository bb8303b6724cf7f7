// The rules' own documentation, for `assertcat explain` and docs/rules.md.
#pragma once

#include <string>

#include "audit/rule.h"
#include "support/terminal.h"

namespace assertcat {

void print_rule_table(const Terminal& out);
void print_rule(const Terminal& out, const audit::Rule& rule);
void print_rules_json(llvm::raw_ostream& out, const audit::Rules& rules);

// Without a heading.
[[nodiscard]] std::string rule_as_markdown(const audit::Rule& rule);
// All of docs/rules.md.
void print_rules_page(llvm::raw_ostream& out);

}  // namespace assertcat

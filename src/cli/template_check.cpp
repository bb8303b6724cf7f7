#include "cli/template_check.h"

#include "cli/analysis.h"

namespace assertcat::cli {

bool check_host_templates(const Context& context, std::span<const std::string> folders) {
  audit::Rules rules;
  for (const audit::Rule* rule : audit::all_rules()) {
    if (rule->topic == audit::Topic::kCommands) rules.push_back(rule);
  }
  audit::Findings findings = Analysis(folders, context).apply(rules);
  const bool is_sound = count_of(findings, audit::Severity::kError) == 0;
  print_findings(context, context.err, std::move(findings));
  return is_sound;
}

}  // namespace assertcat::cli

#include "cli/run/template_check.h"

#include <algorithm>

#include "cli/scan/analysis.h"
#include "support/error.h"

namespace assertcat::cli {

audit::Rules command_rules() {
  audit::Rules rules;
  for (const audit::Rule* rule : audit::all_rules()) {
    if (rule->topic == audit::Topic::kCommands) rules.push_back(rule);
  }
  return rules;
}

bool check_host_templates(const Context& context, std::span<const std::string> folders) {
  audit::Findings findings = Analysis(folders, context).apply(command_rules());
  const bool is_sound = count_of(findings, audit::Severity::kError) == 0;
  print_findings(context, std::move(findings));
  return is_sound;
}

void drop_excluded(std::vector<TestTemplate>& templates, const Context& context,
                   std::span<const std::string> folders) {
  if (context.options.excludes.empty()) return;
  Analysis analysis(folders, context);
  const std::vector<TestTemplate> kept =
      merge_templates(std::move(analysis.facts().projects.front().templates.templates));
  for (TestTemplate& each : templates) {
    const auto same = std::ranges::find(kept, each.name, &TestTemplate::name);
    std::erase_if(each.commands, [&](const TestCommand& command) {
      return same == kept.end() || std::ranges::none_of(same->commands, [&](const auto& other) {
               return other.name == command.name && other.real_path == command.real_path;
             });
    });
  }
  std::erase_if(templates, [](const TestTemplate& each) { return each.commands.empty(); });
  if (templates.empty()) throw Error("--exclude leaves no test command to run");
}

}  // namespace assertcat::cli

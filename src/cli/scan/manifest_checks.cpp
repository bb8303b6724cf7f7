#include "cli/scan/manifest_checks.h"

#include <algorithm>

#include "audit/rules/rules.h"

namespace assertcat::cli {
namespace {

audit::Rules warning_rules(std::span<const std::string> ignored) {
  audit::Rules rules = {
      &audit::kNotRead,          &audit::kHiddenAssertions, &audit::kDanglingLink,
      &audit::kConflictingKinds, &audit::kEmptyMessage,     &audit::kBadCall,
      &audit::kDynamicMessage,   &audit::kUnknownRule,      &audit::kUncatalogedFile};
  for (const audit::Rule* rule : audit::rules_named(ignored)) std::erase(rules, rule);
  return rules;
}

}  // namespace

void ManifestChecks::add_options(Usage& usage) {
  usage.options.insert(
      usage.options.end(),
      {
          {"--keep-going", "", "Go on with what there is, even if assertions may be missing",
           &keep_going},
          {"--strict", "", "Treat warnings as errors", &strict},
          {.names = "--ignore",
           .value_name = "RULE,...",
           .help = "Give no warnings of these rules",
           .target = &ignored,
           .setting = "ignore"},
      });
}

audit::Findings ManifestChecks::find_faults(const Analysis& analysis,
                                            MayBeEmpty may_be_empty) const {
  audit::Findings findings = analysis.apply(gap_rules());
  if (may_be_empty == MayBeEmpty::kNo && (findings.empty() || keep_going)) {
    std::ranges::move(analysis.apply({&audit::kEmptyManifest}), std::back_inserter(findings));
  }
  if (keep_going) lower_to_warnings(findings);
  audit::Findings warnings = analysis.apply(warning_rules(ignored));
  for (audit::Finding& finding : warnings) finding.severity = audit::Severity::kWarning;
  std::ranges::move(warnings, std::back_inserter(findings));
  return findings;
}

}  // namespace assertcat::cli

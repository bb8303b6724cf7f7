#include "audit/audit.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <llvm/ADT/STLExtras.h>

#include "audit/excerpts.h"
#include "audit/rules/rules.h"
#include "audit/suppression.h"

namespace assertcat::audit {
namespace {

Findings apply_rule(const Rule& rule, const Facts& facts) {
  Findings findings;
  if (rule.compare != nullptr) rule.compare(facts, findings);
  for (const Project& project : facts.projects) {
    const size_t start = findings.size();
    if (rule.check != nullptr) rule.check(facts, project, findings);
    for (Finding& added : llvm::drop_begin(findings, start)) {
      added.place.location.image = project.scope.scan.image;
    }
  }
  for (Finding& finding : findings) {
    finding.rule = &rule;
    if (!finding.severity) finding.severity = rule.severity;
  }
  return findings;
}

void sort_and_drop_repeats(Findings& findings) {
  std::map<const Rule*, size_t> ranks;
  for (const Rule* rule : all_rules()) ranks.emplace(rule, ranks.size());
  const auto key = [&](const Finding& finding) {
    return std::tie(ranks[finding.rule], finding.place.location, finding.message);
  };
  std::ranges::sort(findings, {}, key);
  const auto same = [&](const Finding& a, const Finding& b) { return key(a) == key(b); };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

}  // namespace

Findings apply_rules(const Rules& rules, const Facts& facts, const Workers& workers) {
  return complete_findings(check_rules(rules, facts), rules, facts, workers);
}

Findings check_rules(const Rules& rules, const Facts& facts) {
  Findings findings;
  for (const Rule* rule : rules) {
    std::ranges::move(apply_rule(*rule, facts), std::back_inserter(findings));
  }
  return findings;
}

Findings complete_findings(Findings findings, const Rules& rules, const Facts& facts,
                           const Workers& workers) {
  Findings faulty_comments = suppress(findings, facts, workers);
  if (llvm::is_contained(rules, &kUnknownRule)) {
    std::ranges::move(faulty_comments, std::back_inserter(findings));
  }
  add_excerpts(findings, facts, workers);
  sort_and_drop_repeats(findings);
  return findings;
}

}  // namespace assertcat::audit

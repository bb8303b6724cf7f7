#include "audit/audit.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/excerpts.h"
#include "audit/rules/rules.h"
#include "audit/suppression.h"
#include "support/text.h"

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
    if (!finding.premise) finding.premise = rule.premise;
    if (!finding.about) finding.about = rule.about;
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

void merge_those_with_one_culprit(Findings& findings) {
  constexpr size_t kMostNamed = 3;
  std::map<std::tuple<const Rule*, std::string, Location, std::string>, std::vector<Finding*>>
      groups;
  for (Finding& finding : findings) {
    if (!finding.culprit) continue;
    groups[{finding.rule, finding.place.location.image, *finding.culprit, finding.full_help()}]
        .push_back(&finding);
  }
  for (const auto& [key, group] : groups) {
    if (group.size() == 1) continue;
    std::vector<std::string> places;
    for (Finding* other : llvm::drop_begin(group)) {
      if (places.size() < kMostNamed) places.push_back(to_string(other->place.location));
      other->rule = nullptr;
    }
    Finding& kept = *group.front();
    const Location& culprit = std::get<Location>(key);
    const bool is_elsewhere = culprit.line > 0 && culprit.line != kept.place.location.line;
    kept.message += fmt::format(" (the same cause{} affects {}: {}{})",
                                is_elsewhere ? ", at " + to_string(culprit) + ',' : "",
                                counted(group.size() - 1, "more place"), llvm::join(places, ", "),
                                group.size() - 1 > kMostNamed ? ", ..." : "");
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.rule == nullptr; });
}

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

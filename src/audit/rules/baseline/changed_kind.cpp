#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/baseline.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

// Whether some values of the condition that failed the property now pass it.
bool asks_less(Kind before, Kind after) {
  if (before == after || before == Kind::kReachable) return false;
  return before == Kind::kUnreachable || after == Kind::kReachable || after == Kind::kSometimes;
}

void compare(const Facts& facts, Findings& findings) {
  for (const auto& [before, after, must_hit] : changes_since_baseline(facts).changed_in_kind) {
    std::vector<std::string> changes;
    if (before.kind != after.kind) {
      changes.push_back(
          fmt::format("in kind from {} to {}", name_of(before.kind), name_of(after.kind)));
    }
    const bool had_to_be_hit = before.must_hit();
    if (had_to_be_hit != must_hit) {
      changes.push_back(fmt::format("`must_hit` from {} to {}", had_to_be_hit, must_hit));
    }
    Finding finding{.place = {after.location},
                    .message = fmt::format("{} changed {}", in_quotes(after.message),
                                           llvm::join(changes, ", and ")),
                    .help = "Check that the new kind is not weaker than you meant."};
    if (had_to_be_hit && !must_hit) {
      finding.help = "It no longer fails if it is never reached. Check that this was meant.";
      finding.severity = Severity::kWarning;
    } else if (asks_less(before.kind, after.kind)) {
      finding.help = "Hits that failed it before may now pass. Check that this was meant.";
      finding.severity = Severity::kWarning;
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

constinit const Rule kChangedKind = {
    .id = "changed-kind",
    .severity = Severity::kNote,
    .topic = Topic::kBaseline,
    .summary = "A property's kind or `must_hit` differs from the baseline's",
    .why = "It keeps its name, but passes and fails on other terms than before.",
    .details =
        "It needs `--baseline` or `--since`. It is a warning where the property need no longer be "
        "hit, or where "
        "hits that failed it may now pass, as when `always` becomes `sometimes`.",
    .example_language = "diff",
    .bad =
        "-always(synced, \"replicas agree\", {})\n"
        "+sometimes(synced, \"replicas agree\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

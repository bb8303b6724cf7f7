#include <fmt/core.h>

#include "audit/baseline.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const Declaration& gone : changes_since_baseline(facts).removed) {
    findings.push_back({.place = {gone.location},
                        .message = fmt::format("the {} property {} was removed", name_of(gone.kind),
                                               in_quotes(gone.message)),
                        .help = facts.baseline_is_revision
                                    ? "Put it back, unless that was meant."
                                    : "Put it back, or write a new baseline with `assertcat build` "
                                      "if that was meant."});
    if (!facts.unshipped.contains(gone.message)) continue;
    findings.back().message += ": its source is there, but no image has it any more";
    findings.back().help = "Have a Dockerfile copy it again, unless that was meant.";
  }
}

}  // namespace

constinit const Rule kRemovedProperty = {
    .id = "removed-property",
    .severity = Severity::kWarning,
    .topic = Topic::kBaseline,
    .suppression = Suppression::kNever,
    .summary = "A property of the baseline is gone",
    .why = "Nothing checks it any more, and its history in the reports ends.",
    .details = "It needs `--baseline` or `--since`. The place is the one that the baseline gives.",
    .example_language = "diff",
    .bad = "-always(stock >= 0, \"stock is never negative\", {})",
    .good = " always(stock >= 0, \"stock is never negative\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

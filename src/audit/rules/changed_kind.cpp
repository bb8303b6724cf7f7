#include <fmt/core.h>

#include "audit/baseline.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const auto& [before, after] : changes_since_baseline(facts).changed_in_kind) {
    findings.push_back(
        {.place = {after.location},
         .message = fmt::format("{} changed in kind from {} to {}", in_quotes(after.message),
                                name_of(before.kind), name_of(after.kind)),
         .help = "Check that the new kind is not weaker than you meant."});
  }
}

}  // namespace

constinit const Rule kChangedKind = {
    .id = "changed-kind",
    .severity = Severity::kNote,
    .topic = Topic::kBaseline,
    .summary = "A property's kind differs from the baseline's",
    .why = "It keeps its name, but passes and fails on other terms than before.",
    .details = "It needs `--baseline`.",
    .example_language = "diff",
    .bad =
        "-always(synced, \"replicas agree\", {})\n"
        "+sometimes(synced, \"replicas agree\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

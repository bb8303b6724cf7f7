#include <fmt/core.h>

#include "audit/baseline.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const Declaration& added : changes_since_baseline(facts).added) {
    findings.push_back(
        {.place = {added.location},
         .message = fmt::format("the {} property {} is new", name_of(added.kind),
                                in_quotes(added.message)),
         .help = facts.baseline_is_revision
                     ? "Nothing, if it says what should hold."
                     : "Write a new baseline with `assertcat build` once it is reviewed."});
  }
}

}  // namespace

constinit const Rule kAddedProperty = {
    .id = "added-property",
    .severity = Severity::kNote,
    .topic = Topic::kBaseline,
    .summary = "A property is not in the baseline",
    .why = "It is judged from the next run on.",
    .details = "It needs `--baseline` or `--since`.",
    .example_language = "diff",
    .bad = "+sometimes(cart.is_empty(), \"a cart was emptied\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

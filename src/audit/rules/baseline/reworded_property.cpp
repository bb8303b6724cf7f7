#include <fmt/core.h>

#include "audit/baseline.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const Change& change : changes_since_baseline(facts).reworded) {
    findings.push_back(
        {.place = {change.after.location},
         .message = fmt::format("the {} property {} is gone; {} may be its new wording",
                                name_of(change.before.kind), in_quotes(change.before.message),
                                in_quotes(change.after.message)),
         .help =
             facts.baseline_is_revision
                 ? "Put the old message back, unless that was meant."
                 : "Put the old message back, or write a new baseline with `assertcat build` if "
                   "that was meant."});
  }
}

}  // namespace

constinit const Rule kRewordedProperty = {
    .id = "reworded-property",
    .severity = Severity::kWarning,
    .topic = Topic::kBaseline,
    .suppression = Suppression::kNever,
    .summary = "A property of the baseline is gone, and a similar one is new",
    .why =
        "The message is the property's identity. Nothing checks the old one any more, and its "
        "history in the reports ends.",
    .details =
        "It needs `--baseline` or `--since`. A removed and an added property count as one if they "
        "have the same "
        "file and kind, and either the same line and function or much the same text. A call "
        "that makes several messages, as in a loop, rewords none.",
    .example_language = "diff",
    .bad =
        "-reachable(\"order payed\", {})\n"
        "+reachable(\"order paid\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

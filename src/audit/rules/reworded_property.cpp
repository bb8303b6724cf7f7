#include <fmt/core.h>

#include "audit/baseline.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const auto& [before, after] : changes_since_baseline(facts).reworded) {
    findings.push_back({.place = {after.location},
                        .message = fmt::format("{} was reworded to {}", in_quotes(before.message),
                                               in_quotes(after.message)),
                        .help = "Keep the old message if its history matters."});
  }
}

}  // namespace

constinit const Rule kRewordedProperty = {
    .id = "reworded-property",
    .severity = Severity::kNote,
    .topic = Topic::kBaseline,
    .summary = "A property's message differs from the baseline's",
    .why =
        "The message is the property's identity: under a new one, its history in the reports "
        "starts again.",
    .details =
        "It needs `--baseline`. A removed and an added property count as one if they have the same "
        "file and kind, and either the same line and function or much the same text.",
    .example_language = "diff",
    .bad =
        "-reachable(\"order payed\", {})\n"
        "+reachable(\"order paid\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

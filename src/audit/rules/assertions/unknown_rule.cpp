#include "audit/rules/rules.h"

namespace assertcat::audit {

constinit const Rule kUnknownRule = {
    .id = "unknown-rule",
    .severity = Severity::kError,
    .topic = Topic::kAssertions,
    .suppression = Suppression::kNever,
    .summary = "An ignore comment names a rule that does not exist",
    .why = "The comment silences nothing.",
    .details = "`audit` checks each file that asserts or has a finding, and each shell command.",
    .example_language = "python",
    .bad = "reachable(name, {})  # assertcat: ignore[dynamic-mesage]",
    .good = "reachable(name, {})  # assertcat: ignore[dynamic-message]",
};

}  // namespace assertcat::audit

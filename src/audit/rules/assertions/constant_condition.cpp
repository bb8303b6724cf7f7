#include <unordered_set>

#include <fmt/core.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  const std::vector<const Site*> sites = all_sites(facts);
  std::unordered_set<std::string_view> may_pass;
  for (const Site* site : sites) {
    if (site->condition != Condition::kFalse) may_pass.insert(site->message);
  }
  for (const Site* site : sites) {
    if (site->condition == Condition::kTuple || site->condition == Condition::kString) {
      const bool is_tuple = site->condition == Condition::kTuple;
      findings.push_back(
          {.place = {site->location},
           .message = fmt::format("the condition of {} is a {}, so its truth never changes",
                                  in_quotes(site->message), is_tuple ? "tuple" : "string"),
           .help = is_tuple ? "Pass the test alone, without the comma and what follows it."
                            : "Pass the test itself, not its text."});
    }
    const bool must_be_true = site->kind == Kind::kAlways || site->kind == Kind::kSometimes;
    if (!must_be_true || site->assertion == nullptr || may_pass.contains(site->message)) continue;
    findings.push_back(
        {.place = {site->location},
         .message = fmt::format("{} can never pass: its condition is always false",
                                in_quotes(site->message)),
         .help = site->kind == Kind::kAlways
                     ? "It fails when it is reached and when it is not. To forbid this path, use "
                       "`unreachable`."
                     : "Pass the real condition. To require this path, use `reachable`."});
  }
}

}  // namespace

constinit const Rule kConstantCondition = {
    .id = "constant-condition",
    .severity = Severity::kWarning,
    .topic = Topic::kAssertions,
    .summary = "A property can never pass, or its condition is a tuple or a string",
    .why = "The verdict is fixed before the run starts, so it says nothing about the system.",
    .details =
        "An `always` or `sometimes` property can never pass if its condition is false at every "
        "site. True in one branch and false in another is a sound idiom, and is not reported.",
    .example_language = "python",
    .bad =
        "always((stock >= 0, \"oversold\"), \"stock is never negative\", {})\n"
        "always(False, \"the ledger is corrupt\", {})",
    .good =
        "always(stock >= 0, \"stock is never negative\", {})\n"
        "unreachable(\"the ledger is corrupt\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

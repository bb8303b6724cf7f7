#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

bool is_meant(const Site& first, const Site& later) {
  if (first.location.file != later.location.file) return false;
  const auto conditions = std::minmax(first.condition, later.condition);
  return (first.location.line == later.location.line &&
          first.location.column == later.location.column) ||
         (conditions.first == Condition::kTrue && conditions.second == Condition::kFalse);
}

void compare(const Facts& facts, Findings& findings) {
  for (const std::vector<const Site*>& sites : shared_messages(facts)) {
    std::map<Kind, const Site*> firsts;
    for (const Site* site : sites) {
      if (site->assertion == nullptr || site->location.file.starts_with('/')) continue;
      if (site->left_out == LeftOut::kOnlyInTests) continue;
      const Site& first = *firsts.try_emplace(site->kind, site).first->second;
      if (is_meant(first, *site)) continue;
      findings.push_back(
          {.place = {site->location},
           .message = fmt::format("two assertions share {}", in_quotes(site->message)),
           .help = "Give each its own message, unless they are meant as one property.",
           .first = Place{first.location},
           .subjects = {in_quotes(site->message)}});
    }
  }
}

}  // namespace

constinit const Rule kDuplicateMessage = {
    .id = "duplicate-message",
    .severity = Severity::kNote,
    .topic = Topic::kAssertions,
    .summary = "Several sites of one kind share a message",
    .why =
        "Assertions with one message count as one property. Reaching one site satisfies it, even "
        "if the others are never reached.",
    .details =
        "The later site in path order is reported, and points to the first. Only cataloged sites "
        "count. A true and a false branch of one check, raw calls, and one file in several images "
        "are not reported.",
    .example_language = "python",
    .bad =
        "sometimes(charge_tries > 1, \"retry succeeded\", {})\n"
        "sometimes(refund_tries > 1, \"retry succeeded\", {})",
    .good =
        "sometimes(charge_tries > 1, \"charge retry succeeded\", {})\n"
        "sometimes(refund_tries > 1, \"refund retry succeeded\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

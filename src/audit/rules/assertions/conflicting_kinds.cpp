#include <fmt/core.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const std::vector<const Site*>& sites : shared_messages(facts)) {
    const Site& first = *sites.front();
    for (const Site* site : sites) {
      if (site->kind == first.kind) continue;
      findings.push_back({.place = {site->location},
                          .message = fmt::format("{} is {} here, but {} where it is first used",
                                                 in_quotes(site->message), name_of(site->kind),
                                                 name_of(first.kind)),
                          .help = "Give each its own message, or make them the same kind.",
                          .first = Place{first.location},
                          .subjects = {in_quotes(site->message)}});
      if (site->location != first.location || site->via.empty()) continue;
      // One call of a wrapper is both, so the wrapper is the cause.
      Finding& finding = findings.back();
      finding.message =
          fmt::format("{} makes {} both {} and {}", site->via, in_quotes(site->message),
                      name_of(first.kind), name_of(site->kind));
      finding.help = fmt::format("In {}, give each kind its own message.", site->via);
      finding.first.reset();
      finding.culprit = Location{site->location.image, site->location.file};
    }
  }
}

}  // namespace

constinit const Rule kConflictingKinds = {
    .id = "conflicting-kinds",
    .severity = Severity::kError,
    .topic = Topic::kAssertions,
    .summary = "One message is used with two kinds of assertion",
    .why =
        "Assertions with one message count as one property, which has one kind. Which of the two "
        "is judged depends on what the platform happens to see first.",
    .details =
        "The later site in path order is reported, and points to the first. Sites are compared "
        "across languages and images.",
    .example_language = "python",
    .bad =
        "always(balance >= 0, \"balance is sound\", {})\n"
        "sometimes(balance > 0, \"balance is sound\", {})",
    .good =
        "always(balance >= 0, \"balance is never negative\", {})\n"
        "sometimes(balance > 0, \"an account has money\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

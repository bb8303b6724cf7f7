#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

Finding finding_for(const UnresolvedSite& site) {
  // A reason may end in what to change.
  auto [cause, advice] = llvm::StringRef(site.reason).rsplit("; ");
  if (advice.count('`') % 2 != 0)
    std::tie(cause, advice) = std::pair(llvm::StringRef(site.reason), "");
  if (advice.empty()) advice = site.language->advice;
  return {.place = {site.location},
          .message = fmt::format("this call of {} cannot be cataloged: {}", site.call, cause.str()),
          .help = llvm::toUpper(advice.front()) + advice.drop_front().str() + '.'};
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  const std::set<Location> bad_calls = bad_calls_of(project);
  for (const Catalog* catalog : {&project.catalog, &project.outside}) {
    for (const UnresolvedSite& site : catalog->unresolved) {
      if (!bad_calls.contains(site.location)) findings.push_back(finding_for(site));
    }
  }
}

}  // namespace

constinit const Rule kDynamicMessage = {
    .id = "dynamic-message",
    .severity = Severity::kWarning,
    .topic = Topic::kAssertions,
    .summary = "An assertion's message cannot be known without running it",
    .why =
        "No catalog can declare this assertion, so nothing fails if it is never reached. Each "
        "different message also becomes a property of its own.",
    .details =
        "Constants, simple string operations, loops over literals and wrappers are followed. The "
        "message says what stopped that here.",
    .example_language = "python",
    .bad = "always(ok, f\"order {order.id} was paid\", {})",
    .good = "always(ok, \"every order was paid\", {\"order\": order.id})",
    .check = check,
};

}  // namespace assertcat::audit

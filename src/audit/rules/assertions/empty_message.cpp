#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for (const Site* site : all_sites(facts)) {
    if (!llvm::StringRef(site->message).trim().empty()) continue;
    findings.push_back({.place = {site->location},
                        .message = fmt::format("this call of {} has an empty message", site->call),
                        .help = "Say in the message what should hold."});
  }
}

}  // namespace

constinit const Rule kEmptyMessage = {
    .id = "empty-message",
    .severity = Severity::kError,
    .topic = Topic::kAssertions,
    .summary = "An assertion has no message",
    .why =
        "The message is the property's name. All assertions without one merge into a single "
        "property that nobody can identify.",
    .details = "A message of only white space counts as empty.",
    .example_language = "python",
    .bad = "always(total == expected, \"\", {})",
    .good = "always(total == expected, \"transfers keep the total\", {})",
    .compare = compare,
};

}  // namespace assertcat::audit

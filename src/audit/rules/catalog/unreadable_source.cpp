#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const Observation* seen : observations_of(project, Observation::Type::kUnreadable)) {
    findings.push_back(
        {.place = {seen->location},
         .message = "it cannot be read: " + seen->detail,
         .help = "Mend the cause, or leave it out with --exclude if it holds no assertion."});
  }
}

}  // namespace

constinit const Rule kUnreadableSource = {
    .id = "unreadable-source",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .premise = Premise::kBytes,
    .summary = "A file or folder in the catalog cannot be read",
    .why = "Any assertions in it are missing from the catalog.",
    .details =
        "The message names the cause: permissions, an encoding, a damaged archive, or one of our "
        "limits. Outside the catalog such files are only counted, in the summary and a note. "
        "Where the machine is at fault, as with an I/O error, the command stops with exit status "
        "2.",
    .example_language = "dockerfile",
    .bad =
        "COPY --chmod=600 shop/ /app/shop/\n"
        "USER app",
    .good =
        "COPY --chown=app shop/ /app/shop/\n"
        "USER app",
    .check = check,
};

}  // namespace assertcat::audit

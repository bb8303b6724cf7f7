#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const Observation* seen : observations_of(project, Observation::Type::kSyntaxError)) {
    findings.push_back(
        {.place = {seen->location},
         .message = seen->detail,
         .help = "Correct the syntax, or leave the file out with --exclude if it never runs."});
  }
}

}  // namespace

constinit const Rule kSyntaxError = {
    .id = "syntax-error",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .summary = "A file that uses the SDK does not parse",
    .why = "The file cannot run, and the platform's tools skip it with all its assertions.",
    .details =
        "Only what is provably broken counts: brackets, strings and indentation. Files that do not "
        "use the SDK are not checked.",
    .example_language = "python",
    .bad =
        "def pay(:\n"
        "    reachable(\"paid\", {})",
    .good =
        "def pay():\n"
        "    reachable(\"paid\", {})",
    .check = check,
};

}  // namespace assertcat::audit

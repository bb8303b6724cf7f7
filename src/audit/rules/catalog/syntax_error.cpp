#include "audit/compose_queries.h"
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

void check_compose_files(const Facts& facts, Findings& findings) {
  for (const compose::Fault* fault : faults_of(facts, compose::Fault::Type::kInvalid)) {
    findings.push_back({.place = {fault->location},
                        .message = fault->cause,
                        .help = "Correct it. `docker compose config` checks the file too."});
  }
  for (const compose::Fault* fault : faults_of(facts, compose::Fault::Type::kProfileIsOff)) {
    findings.push_back(
        {.place = {fault->location},
         .message = fault->cause + " unless the test is launched with it",
         .help = "To be sure of it, set COMPOSE_PROFILES in a file .env beside the compose file.",
         .severity = Severity::kNote});
  }
}

}  // namespace

constinit const Rule kSyntaxError = {
    .id = "syntax-error",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .summary = "A file that uses the SDK, or a compose file, does not parse",
    .why = "The file cannot run, and the platform's tools skip it with all that it holds.",
    .details =
        "Only what is provably broken counts: brackets, strings and indentation. Files that do not "
        "use the SDK are not checked. In a compose file it reports broken YAML, a field of the "
        "wrong form, an `include` or `extends` that leads back to itself, and a service, network, "
        "volume, config or secret that a service needs and the file lacks.",
    .example_language = "python",
    .bad =
        "def pay(:\n"
        "    reachable(\"paid\", {})",
    .good =
        "def pay():\n"
        "    reachable(\"paid\", {})",
    .check = check,
    .compare = check_compose_files,
};

}  // namespace assertcat::audit

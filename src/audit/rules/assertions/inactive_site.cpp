#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const Observation* seen : observations_of(project, Observation::Type::kInactiveSite)) {
    findings.push_back({.place = {seen->location},
                        .message = seen->detail,
                        .help = "If your build takes this branch, give its flags with -p or -D."});
  }
}

}  // namespace

constinit const Rule kInactiveSite = {
    .id = "inactive-site",
    .severity = Severity::kNote,
    .topic = Topic::kAssertions,
    .summary = "A C++ or C assertion is in a preprocessor branch that was not taken",
    .why = "With these flags it is not compiled, so it is not cataloged.",
    .details = "That is right if the flags are those of the build that goes to Antithesis.",
    .example_language = "sh",
    .bad = "assertcat audit src/",
    .good = "assertcat audit src/ -DWITH_REPLICATION",
    .check = check,
};

}  // namespace assertcat::audit

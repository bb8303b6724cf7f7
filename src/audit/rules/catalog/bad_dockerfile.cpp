#include "audit/rules/rules.h"
#include "project/checkout/checkout.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  if (facts.checkout == nullptr) return;
  for (const dockerfile::Fault& fault : facts.checkout->faults) {
    findings.push_back(
        {.place = {{.file = fault.file, .line = fault.line}},
         .message = fault.what(),
         .help = "Correct it, or leave the file out with --exclude if it is never built."});
  }
}

}  // namespace

constinit const Rule kBadDockerfile = {
    .id = "bad-dockerfile",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .summary = "A Dockerfile cannot be built, or is past a limit",
    .why = "The image that it is to make could not be checked, or only in part.",
    .details =
        "In a [checkout](checkouts.md), for a Dockerfile that concerns Antithesis: an unknown "
        "instruction, missing arguments, a here-document with no end, a stage that needs itself, "
        "a target that it lacks, or a `COPY` of a source that .dockerignore leaves out.",
    .example_language = "dockerfile",
    .bad =
        "RUN mkdir -p /opt/antithesis/catalog &&\n"
        "    ln -s /app /opt/antithesis/catalog/app",
    .good =
        "RUN mkdir -p /opt/antithesis/catalog && \\\n"
        "    ln -s /app /opt/antithesis/catalog/app",
    .compare = compare,
};

}  // namespace assertcat::audit

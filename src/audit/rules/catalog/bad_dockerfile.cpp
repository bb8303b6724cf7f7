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
    .summary = "A Dockerfile does not parse, or is past a limit",
    .why = "Nothing can be said of the image that it is to make, so that image was not checked.",
    .details =
        "In a [checkout](checkouts.md), for a Dockerfile that concerns Antithesis: an unknown "
        "instruction, missing arguments, a here-document with no end, a stage that needs itself, "
        "or a target that it lacks.",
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

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const Observation* seen : observations_of(project, Observation::Type::kSdkCompiledOut)) {
    findings.push_back({.place = {seen->location},
                        .message = seen->detail,
                        .help = "Scan with the flags of the build that goes to Antithesis, or turn "
                                "the SDK on in that build."});
  }
}

}  // namespace

constinit const Rule kSdkCompiledOut = {
    .id = "sdk-compiled-out",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .summary = "The build's flags turn the SDK off in a file that asserts",
    .why =
        "With `NO_ANTITHESIS_SDK` defined, with the Go tag `no_antithesis_sdk`, or without the "
        "Rust SDK's feature `full`, the assertions "
        "compile to nothing, so the program neither declares nor checks them.",
    .details =
        "The flags are those of `-p`, `-D`, `-U`, `--tags` and `--features`. Give those of the "
        "build that goes "
        "to Antithesis, not those of an ordinary one.",
    .example_language = "sh",
    .bad = "assertcat build src/ -DNO_ANTITHESIS_SDK",
    .good = "assertcat build src/ -p build-antithesis",
    .check = check,
};

}  // namespace assertcat::audit

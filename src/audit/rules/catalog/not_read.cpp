#include "audit/compose_queries.h"
#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const Observation* seen : observations_of(project, Observation::Type::kNotRead)) {
    findings.push_back({.place = {seen->location},
                        .message = seen->detail,
                        .help = "For Java, Kotlin or C#, scan the compiled program too. Describe a "
                                "procedural macro as a [[wrapper]] in assertcat.toml. Otherwise "
                                "see that the program declares these assertions itself, and leave "
                                "the file out with --exclude."});
  }
}

void check_compose_files(const Facts& facts, Findings& findings) {
  for (const compose::Fault* fault : faults_of(facts, compose::Fault::Type::kNotRead)) {
    findings.push_back({.place = {fault->location},
                        .message = fault->cause,
                        .help = "Check this part by other means: the audit has not judged it."});
  }
}

}  // namespace

constinit const Rule kNotRead = {
    .id = "not-read",
    .severity = Severity::kWarning,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kInTheFile,
    .summary = "A file asserts in a form that is not read",
    .why = "Its assertions are neither checked by the audit nor written to the manifest.",
    .details =
        "It reports Rust's procedural macros that assert and are not described; Cython, zipapps, "
        "Python inside a shell script, CUDA, Objective-C and TypeScript that use an SDK's "
        "assertions; the source of a JVM or .NET language whose "
        "compiled form is not in the catalog; and any script or source that writes "
        "`antithesis_assert` records itself. Outside the catalog only scripts are searched. "
        "Comments, the SDKs' own sources, installed packages, and files that use only an SDK's "
        "random numbers or lifecycle are left alone. It also reports a compose file that is "
        "unreadable, remote or past a limit.",
    .example_language = "sh",
    .bad = "assertcat audit src/main/java/",
    .good = "mvn package && assertcat audit .",
    .check = check,
    .compare = check_compose_files,
};

}  // namespace assertcat::audit

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

using python::RuntimeFault;

bool is_reported_as_bad_call(const Project& project, const RuntimeFault& fault) {
  const auto calls_it = [&](const auto& site) {
    return file_name_of(site.location.file) == file_name_of(fault.location.file) &&
           site.call == fault.subject;
  };
  return llvm::any_of(project.catalog.sites, calls_it) ||
         llvm::any_of(project.outside.sites, calls_it);
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const RuntimeFault& fault : project.script_faults) {
    if (fault.type == RuntimeFault::Type::kNoSuchName) {
      Finding finding{
          .place = {fault.location},
          .message =
              fmt::format("no release of the SDK has `{}` in `{}`", fault.subject, fault.module),
          .help =
              "Import from antithesis.assertions, antithesis.lifecycle or antithesis.random, "
              "and only what that module has."};
      if (!fault.replacement.empty()) {
        finding.help = "Write:";
        finding.paste = {fault.replacement};
      }
      findings.push_back(std::move(finding));
    } else if (fault.type == RuntimeFault::Type::kNameTooNew &&
               !is_reported_as_bad_call(project, fault)) {
      findings.push_back({.place = {fault.location},
                          .message = fmt::format("the installed SDK, {}, has no `{}` in `{}`",
                                                 project.python_sdks.sdks.front().version,
                                                 fault.subject, fault.module),
                          .help = "Install a newer one:",
                          .paste = {fmt::format("RUN pip install 'antithesis>={}'", fault.needs)},
                          .paste_into = PasteInto::kDockerfileAsRoot});
    }
  }
}

}  // namespace

constinit const Rule kBadImport = {
    .id = "bad-import",
    .severity = Severity::kError,
    .topic = Topic::kPrograms,
    .premise = Premise::kContent,
    .summary = "The Python SDK has no such name or module",
    .why =
        "The import raises. Under `except ImportError` the stand-ins then take over, and every "
        "assertion of the file is silently off.",
    .details =
        "It knows the releases up to 0.4.0, and reads any copy in the tree. A name that only a "
        "later release has is reported if every installed SDK is older. Your own modules in a "
        "folder named `antithesis` count as part of the package.",
    .example_language = "python",
    .bad = "from antithesis import setup_complete",
    .good = "from antithesis.lifecycle import setup_complete",
    .check = check,
};

}  // namespace assertcat::audit

#include <set>

#include <fmt/core.h>

#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  std::set<std::string_view> files;
  for (const python::RuntimeFault& fault : project.script_faults) {
    if (fault.type != python::RuntimeFault::Type::kSyntaxTooNew ||
        !files.insert(fault.location.file).second) {
      continue;
    }
    findings.push_back(
        {.place = {fault.location},
         .message = fmt::format("{} needs Python {}, but {} is {}", fault.subject, fault.needs,
                                fault.interpreter.name, fault.interpreter.version.getAsString()),
         .help =
             fmt::format("Use an image with Python {} or newer, or do without it.", fault.needs)});
  }
}

}  // namespace

constinit const Rule kPythonTooOld = {
    .id = "python-too-old",
    .severity = Severity::kError,
    .topic = Topic::kPrograms,
    .premise = Premise::kContent,
    .summary = "A file's syntax is newer than the Python that would run it",
    .why = "Python refuses the whole file, so nothing in it runs, nor anything that imports it.",
    .details =
        "It judges Python commands, the entry point, the files that import the SDK, and the "
        "modules beside them that they always import. Where it is not known which Python runs a "
        "file, the newest in the image counts. Each file is reported once, for its newest syntax.",
    .example_language = "dockerfile",
    .bad =
        "# driver.py has a `match` statement\n"
        "FROM python:3.9",
    .good = "FROM python:3.10",
    .check = check,
};

}  // namespace assertcat::audit

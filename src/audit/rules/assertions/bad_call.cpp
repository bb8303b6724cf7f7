#include <algorithm>

#include <fmt/core.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const Observation* seen : observations_of(project, Observation::Type::kBadCall)) {
    findings.push_back({.place = {seen->location},
                        .message = seen->detail,
                        .help = "Pass the condition or the operands first, if it takes any, then "
                                "the message, then the details."});
  }
  const std::vector<python::Sdk>& sdks = project.python_sdks.sdks;
  const auto old = std::ranges::find(sdks, true, &python::Sdk::is_old);
  if (old == sdks.end()) return;
  const auto newer = std::ranges::find(sdks, false, &python::Sdk::is_old);
  const std::string where =
      newer == sdks.end() ? "the installed SDK, " + old->version
                          : fmt::format("the SDK {} in {}, though not on {} in {}", old->version,
                                        old->folder, newer->version, newer->folder);
  const std::set<Location> reported = bad_calls_of(project);
  for (const Observation* seen : observations_of(project, Observation::Type::kNeedsNewerSdk)) {
    if (reported.contains(seen->location)) continue;
    findings.push_back({.place = {seen->location},
                        .message = fmt::format("this call raises on {}: {}", where, seen->detail),
                        .help = "Change the call, or install a newer SDK:",
                        .paste = {"RUN pip install 'antithesis>=0.4.0'"},
                        .paste_into = PasteInto::kDockerfileAsRoot,
                        .severity = newer == sdks.end() ? Severity::kError : Severity::kWarning});
  }
}

}  // namespace

constinit const Rule kBadCall = {
    .id = "bad-call",
    .severity = Severity::kError,
    .topic = Topic::kAssertions,
    .summary = "A call raises, or has its arguments out of order",
    .why = "The call checks nothing, and one that raises takes the code around it down too.",
    .details =
        "Before version 0.4.0 the Python SDK requires `details`, and has only the five basic "
        "assertions. That is an error where every SDK in the image, or in the catalog, is so old, "
        "and a warning that names both where a newer one is there too.",
    .example_language = "python",
    .bad = "always(\"stock is never negative\", stock >= 0, {})",
    .good = "always(stock >= 0, \"stock is never negative\", {})",
    .check = check,
};

}  // namespace assertcat::audit

#include <fmt/core.h>

#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const WalkEntry& entry : project.walk.entries) {
    const bool loops = entry.ignored == Ignored::kLoop;
    if ((!loops && entry.ignored != Ignored::kDangling) || entry.is_top_level()) continue;
    findings.push_back({.place = {{.file = entry.path}},
                        .message = fmt::format("it links to {}, which {}", entry.link,
                                               loops ? "loops" : "does not exist"),
                        .help = "Correct the link, or remove it."});
  }
}

}  // namespace

constinit const Rule kDanglingLink = {
    .id = "dangling-link",
    .severity = Severity::kNote,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .premise = Premise::kTarget,
    .about = About::kLink,
    .summary = "A link below the top level of the catalog leads nowhere",
    .why = "If it was meant to bring in code that asserts, those assertions are missing.",
    .details = "It covers links that dangle or loop. For `build` it is a warning.",
    .example_language = "dockerfile",
    .bad = "RUN ln -s /build/vendor /opt/antithesis/catalog/app/vendor",
    .good = "COPY --from=build /build/vendor /opt/antithesis/catalog/app/vendor",
    .check = check,
};

}  // namespace assertcat::audit

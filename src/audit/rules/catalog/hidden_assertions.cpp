#include <map>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/dockerfile_lines.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void check(const Facts& facts, const Project& project, Findings& findings) {
  std::map<const IgnoredLink*, LostFile> behind;
  for (const LostFile& file : lost_files(facts, project)) {
    // One at the top level is a broken entry.
    if (file.link == nullptr || !contains(file.link->path, "/")) continue;
    const auto [known, is_new] = behind.try_emplace(file.link, file);
    if (!is_new) llvm::append_range(known->second.subjects, file.subjects);
  }
  if (behind.empty()) return;
  CatalogLinks links(project);
  for (const auto& [link, lost] : behind) {
    findings.push_back(
        {.place = {{.file = link->path}},
         .message = fmt::format("this link is ignored, and hides {}, starting at {}:{}",
                                counted(lost.subjects.size(), "assertion"), lost.first.file,
                                lost.first.line),
         .help = "Give its target an entry of its own in the catalog:",
         .paste = {links.line_for(link->real_target)},
         .paste_into = PasteInto::kDockerfileAsRoot,
         .subjects = lost.subjects});
  }
}

}  // namespace

constinit const Rule kHiddenAssertions = {
    .id = "hidden-assertions",
    .severity = Severity::kWarning,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .premise = Premise::kCatalogPaths,
    .about = About::kLink,
    .summary = "An ignored link leads to assertions that the catalog lacks",
    .why =
        "A path from the catalog may cross one link. This is a second, so the platform never sees "
        "what lies behind it.",
    .details =
        "An ignored link that hides no assertion, such as the `python` of a virtual environment, "
        "is not reported.",
    .example_language = "dockerfile",
    .bad = "RUN ln -s /libs/retry /app/retry && ln -s /app /opt/antithesis/catalog/app",
    .good = "RUN ln -s /libs/retry /app/retry && ln -s /app /libs/retry /opt/antithesis/catalog/",
    .check = check,
};

}  // namespace assertcat::audit

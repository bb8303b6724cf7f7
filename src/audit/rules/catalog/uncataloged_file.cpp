#include <fmt/core.h>

#include "audit/dockerfile_lines.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void check(const Facts& facts, const Project& project, Findings& findings) {
  const std::vector<LostFile> files = lost_files(facts, project);
  if (files.empty()) return;
  CatalogLinks links(project);
  for (const LostFile& file : files) {
    if (file.link != nullptr) continue;
    findings.push_back({.place = {file.first},
                        .message = fmt::format("{} in this file {} not in the catalog",
                                               counted(file.subjects.size(), "assertion"),
                                               file.subjects.size() == 1 ? "is" : "are"),
                        .help = "Add to the Dockerfile:",
                        .paste = {links.line_for(file)},
                        .paste_into = PasteInto::kDockerfileAsRoot,
                        .subjects = file.subjects});
  }
}

}  // namespace

constinit const Rule kUncatalogedFile = {
    .id = "uncataloged-file",
    .severity = Severity::kWarning,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kInTheFile,
    .premise = Premise::kOutsideCatalog,
    .summary = "A file outside the catalog has assertions that the catalog lacks",
    .why =
        "The platform learns of these assertions only when they are hit. If the code is never "
        "reached, nothing fails.",
    .details =
        "Sites whose message cannot be known count too, and those that a registered manifest "
        "declares do not. A copy of a cataloged file loses nothing, "
        "and C, C++, Go and Rust do not use the catalog, so none of these is reported. Without "
        "`--root` or `--image`, only the test templates are searched, as they are by `build`.",
    .example_language = "dockerfile",
    .bad = "COPY checks/ /opt/antithesis/test/v1/checks/",
    .good =
        "COPY checks/ /opt/antithesis/test/v1/checks/\n"
        "RUN ln -s /opt/antithesis/test/v1/checks /opt/antithesis/catalog/checks",
    .check = check,
};

}  // namespace assertcat::audit

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/dockerfile_lines.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

constexpr size_t kMaxLinesToPaste = 10;

void check(const Facts& facts, const Project& project, Findings& findings) {
  if (!project.missing_catalog) return;
  const std::string fault = project.missing_catalog->describe();
  std::vector<LostFile> files = lost_files(facts, project);
  Finding finding{.place = {{.file = project.scope.catalog}}};
  if (files.empty() && !project.scope.is_whole_system && !project.scope.names_templates) {
    finding.message = fmt::format("the catalog {}, so no source was checked", fault);
    finding.help = "Name a folder, as in `assertcat audit .`, or give --root or --image.";
    findings.push_back(std::move(finding));
    return;
  }
  if (files.empty() && !project.outside.sites.empty() && !declared_by_manifest(project).empty()) {
    finding.message = fmt::format("the catalog {}; a manifest declares the assertions", fault);
    finding.help = "Link the code into the catalog too, if the platform is to instrument it.";
    finding.severity = Severity::kNote;
    findings.push_back(std::move(finding));
    return;
  }
  if (files.empty()) {
    finding.message = fmt::format("the catalog {}; no Python, Java or .NET code {}needs one", fault,
                                  project.scope.is_whole_system ? "" : "in the test templates ");
    finding.help = project.scope.is_whole_system
                       ? "Nothing, if all assertions are in C++, Go or Rust."
                       : "To look elsewhere, name a folder, or give --root or --image.";
    finding.severity = Severity::kNote;
    findings.push_back(std::move(finding));
    return;
  }
  CatalogLinks links(project);
  finding.paste_into = PasteInto::kDockerfileAsRoot;
  for (const LostFile& file : files) {
    llvm::append_range(finding.subjects, file.subjects);
    std::string line = links.line_for(file);
    if (finding.paste.size() < kMaxLinesToPaste && !llvm::is_contained(finding.paste, line)) {
      finding.paste.push_back(std::move(line));
    }
  }
  finding.message =
      fmt::format("the catalog {}, so the platform misses {} in {}", fault,
                  counted(finding.subjects.size(), "assertion"), counted(files.size(), "file"));
  finding.help = project.missing_catalog->link_target
                     ? "Correct that link, or put this in its place in the Dockerfile:"
                     : "Add to the Dockerfile:";
  findings.push_back(std::move(finding));
}

}  // namespace

constinit const Rule kMissingCatalog = {
    .id = "missing-catalog",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .premise = Premise::kNoCatalog,
    .summary = "The image has no catalog folder",
    .why =
        "The platform looks for Python, Java and .NET assertions only in the catalog. One that it "
        "does not know is never reported as unreached, so a run can pass without having tried it.",
    .details =
        "An error where Python, Java or .NET code has assertions that no registered manifest "
        "declares, and where `audit` was given nothing "
        "else to look at. Otherwise a note: C++, Go and Rust programs do not use the folder.",
    .example_language = "dockerfile",
    .bad = "COPY shop/ /app/shop/",
    .good =
        "COPY shop/ /app/shop/\n"
        "RUN mkdir -p /opt/antithesis/catalog && ln -s /app/shop /opt/antithesis/catalog/shop",
    .check = check,
};

}  // namespace assertcat::audit

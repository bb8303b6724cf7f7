#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/catalog_links.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

constexpr size_t kMaxLinesToPaste = 10;

void check(const Facts& facts, const Survey& survey, Findings& findings) {
  if (survey.catalog_fault.empty()) return;
  std::vector<LostFile> files = lost_files(facts, survey);
  Finding finding{.place = {{.file = survey.catalog_path}}};
  if (files.empty() && !survey.is_whole_system && !survey.names_templates) {
    finding.message = fmt::format("the catalog {}, so no source was checked", survey.catalog_fault);
    finding.help = "Name a folder, as in `assertcat audit .`, or give --root or --image.";
    findings.push_back(std::move(finding));
    return;
  }
  if (files.empty()) {
    finding.message =
        fmt::format("the catalog {}; no Python, Java or .NET code {}needs one",
                    survey.catalog_fault, survey.is_whole_system ? "" : "in the test templates ");
    finding.help = survey.is_whole_system
                       ? "Nothing, if all assertions are in C++, Go or Rust."
                       : "To look elsewhere, name a folder, or give --root or --image.";
    finding.severity = Severity::kNote;
    findings.push_back(std::move(finding));
    return;
  }
  size_t count = 0;
  CatalogLinks links(survey);
  for (const LostFile& file : files) {
    count += file.count;
    std::string line = links.line_for(file);
    if (finding.paste.size() < kMaxLinesToPaste && !llvm::is_contained(finding.paste, line)) {
      finding.paste.push_back(std::move(line));
    }
  }
  finding.message =
      fmt::format("the catalog {}, so the platform misses {} in {}", survey.catalog_fault,
                  counted(count, "assertion"), counted(files.size(), "file"));
  finding.help = survey.catalog_fault.starts_with("is a link")
                     ? "Correct that link, or put this in its place in the Dockerfile:"
                     : "Add to the Dockerfile:";
  findings.push_back(std::move(finding));
}

}  // namespace

constinit const Rule kMissingCatalog = {
    .id = "missing-catalog",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .silenced = Silenced::kNever,
    .summary = "The image has no catalog folder",
    .why =
        "The platform looks for Python, Java and .NET assertions only in the catalog. One that it "
        "does not know is never reported as unreached, so a run can pass without having tried it.",
    .details =
        "An error where Python, Java or .NET code asserts, and where `audit` was given nothing "
        "else to look at. Otherwise a note: C++, Go and Rust programs declare their assertions "
        "themselves.",
    .example_language = "dockerfile",
    .bad = "COPY shop/ /app/shop/",
    .good =
        "COPY shop/ /app/shop/\n"
        "RUN mkdir -p /opt/antithesis/catalog && ln -s /app/shop /opt/antithesis/catalog/shop",
    .check = check,
};

}  // namespace assertcat::audit

#include "audit/suppression.h"

#include <algorithm>
#include <utility>

#include "audit/quoted_source.h"
#include "audit/reported_file.h"
#include "audit/rules/rules.h"
#include "languages/front_end.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

struct FileFindings {
  std::vector<Finding*> findings;
  Findings faulty_comments;
};

// Where a comment may stand although there is no finding.
void add_files_that_assert(const Project& project, std::map<Location, FileFindings>& by_file) {
  const std::string& image = project.scope.scan.image;
  for (const Catalog* catalog : {&project.catalog, &project.outside}) {
    std::string_view last;
    for (const Site& site : catalog->sites) {
      if (std::exchange(last, site.location.file) == site.location.file) continue;
      by_file.try_emplace({image, site.location.file});
    }
  }
  for (const CommandFacts& facts : project.commands) {
    // The others were added under their path in the catalog, or their real one.
    if (facts.shebang && !facts.shebang->runs_python()) {
      by_file.try_emplace({image, facts.command.path});
    }
  }
}

// A suppressed finding loses its rule.
void apply_comments(const Location& location, ReportedFile file, FileFindings& here) {
  if (!contains(file.bytes, kCommentMark)) return;
  QuotedSource text(std::move(file.bytes));
  const std::vector<std::string_view> in_the_file = ignored_ids_in(text.all());
  for (const std::string_view id : in_the_file) {
    if (find_rule(id) != nullptr) continue;
    here.faulty_comments.push_back(
        {.place = {{file.project.scope.scan.image, location.file, text.line_of(id)}},
         .message = describe_unknown_rule(id),
         .help = "Correct the name in the `assertcat: ignore[...]` comment.",
         .severity = kUnknownRule.severity,
         .rule = &kUnknownRule});
  }
  for (Finding* finding : here.findings) {
    if (finding->rule->suppression == Suppression::kNever) continue;
    const std::vector<std::string_view> ids =
        finding->rule->suppression == Suppression::kInTheFile
            ? in_the_file
            : ignored_ids_in(text.lines_around(finding->place.location));
    if (llvm::is_contained(ids, finding->rule->id)) finding->rule = nullptr;
  }
}

}  // namespace

Findings suppress(Findings& findings, const Facts& facts, const Workers& workers) {
  std::map<Location, FileFindings> by_file;
  for (Finding& finding : findings) {
    by_file[file_of(finding.place.location)].findings.push_back(&finding);
    if (finding.first) by_file.try_emplace(file_of(finding.first->location));
  }
  for (const Project& project : facts.projects) {
    if (project.scope.extent == Extent::kEverything) add_files_that_assert(project, by_file);
  }
  for_each_file(by_file, facts, workers, apply_comments);
  std::erase_if(findings, [](const Finding& finding) { return finding.rule == nullptr; });

  Findings faults;
  for (auto& [file, here] : by_file) {
    std::ranges::move(here.faulty_comments, std::back_inserter(faults));
  }
  return faults;
}

}  // namespace assertcat::audit

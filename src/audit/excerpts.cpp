#include "audit/excerpts.h"

#include "audit/quoted_source.h"
#include "audit/reported_file.h"
#include "audit/rules/rules.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

// The path from `folder` if it lies below, else the path as it is.
std::string relative_to(const std::string& folder, const std::string& path) {
  if (folder.empty() || path.size() <= folder.size() || !is_within(path, folder)) return path;
  return path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
}

void complete(const Location& location, ReportedFile file, const std::vector<Place*>& places) {
  const Scope& scope = file.project.scope;
  QuotedSource text(std::move(file.bytes));
  for (Place* place : places) {
    place->excerpt = text.excerpt_at(place->location);
    place->location.file = relative_to(file.project.walk.catalog, location.file);
    place->real_path = scope.is_whole_system ? file.real_path
                                             : relative_to(scope.working_directory, file.real_path);
  }
}

}  // namespace

void add_excerpts(Findings& findings, const Facts& facts, const Workers& workers) {
  std::map<Location, std::vector<Place*>> by_file;
  for (Finding& finding : findings) {
    by_file[file_of(finding.place.location)].push_back(&finding.place);
    if (finding.first) by_file[file_of(finding.first->location)].push_back(&*finding.first);
  }
  for_each_file(by_file, facts, workers, complete);
  for (Finding& finding : findings) {
    // Its line is that of an older text.
    if (finding.rule == &kRemovedProperty) finding.place.excerpt.reset();
  }
}

}  // namespace assertcat::audit

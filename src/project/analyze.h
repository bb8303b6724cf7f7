// The one way to learn what a tree holds, for `list`, `build`, `audit` and `run`.
#pragma once

#include "project/project.h"
#include "project/scripts.h"
#include "trees/read_monitor.h"

namespace assertcat {

// Throws Error if a template folder cannot be opened, or the catalog where it must exist, or if a
// read fails by a fault of the machine.
[[nodiscard]] Project analyze(Scope scope, const Workers& workers);

// analyze() in two steps, for a caller that learns of the templates while the catalog is scanned.
class Analyzer {
 public:
  // Scans the catalog.
  Analyzer(Scope scope, const Workers& workers);

  [[nodiscard]] Project finish(std::vector<std::string> template_folders) &&;

 private:
  const FileSystem& files_;
  const Workers& workers_;
  SdkImporters importers_;
  ReadMonitor monitor_;
  Project found_;
};

// Finds again what depends on `scope.config`, after that has been changed in a whole system.
void reanalyze_start(const Workers& workers, Project& found);

}  // namespace assertcat

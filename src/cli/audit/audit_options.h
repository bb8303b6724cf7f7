#pragma once

#include <string>
#include <vector>

#include "audit/rule.h"
#include "cli/scan/input.h"

namespace assertcat::cli {

struct AuditOptions {
  Input input;
  std::vector<std::string> templates;
  std::string baseline;
  std::string since;
  bool staged = false;
  std::vector<std::string> selected, ignored, selected_by_file, ignored_by_file;
  bool strict = false;

  [[nodiscard]] Usage usage();
  // A rule that the command line selects is applied even if the file ignores it.
  [[nodiscard]] audit::Rules rules() const;
};

}  // namespace assertcat::cli

// What `build` and `run` ask of a catalog before they declare it.
#pragma once

#include <string>
#include <vector>

#include "cli/scan/analysis.h"

namespace assertcat::cli {

struct ManifestChecks {
  enum class MayBeEmpty { kNo, kYes };

  std::vector<std::string> ignored;
  bool keep_going = false;
  bool strict = false;

  void add_options(Usage& usage);

  // Only what would leave the manifest silently incomplete is an error here. Throws Error if
  // `ignored` names an unknown rule.
  [[nodiscard]] audit::Findings find_faults(const Analysis& analysis,
                                            MayBeEmpty may_be_empty = MayBeEmpty::kNo) const;
};

}  // namespace assertcat::cli

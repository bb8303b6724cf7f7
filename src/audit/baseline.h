// How the properties differ from those of an earlier manifest.
#pragma once

#include <utility>
#include <vector>

#include "audit/facts.h"

namespace assertcat::audit {

struct Change {
  Declaration before, after;
};

struct Changes {
  std::vector<Declaration> added, removed;
  std::vector<Change> reworded, changed_in_kind;
};

// All empty where there is no baseline. A location in the present is the site's own.
[[nodiscard]] Changes changes_since_baseline(const Facts& facts);

}  // namespace assertcat::audit

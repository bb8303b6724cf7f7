// How the properties differ from those of an earlier manifest.
#pragma once

#include <utility>
#include <vector>

#include "audit/facts.h"

namespace assertcat::audit {

struct Change {
  Declaration before, after;
  bool must_hit = true;  // after a change in kind: a raw `sometimes` may differ from its kind's
};

struct Changes {
  std::vector<Declaration> added, removed;
  std::vector<Change> reworded, changed_in_kind;
};

// All empty where there is no baseline. A location in the present is the site's own.
[[nodiscard]] Changes changes_since_baseline(const Facts& facts);

}  // namespace assertcat::audit

// Tells which findings an earlier state of the same files already had.
#pragma once

#include "audit/finding.h"
#include "trees/file_system.h"

namespace assertcat::audit {

struct Audited {
  const FileSystem& files;
  std::string working_directory;
  Findings findings;  // not yet merged by their culprits
};

struct SortedByAge {
  Findings added, older;
};

// Each earlier finding excuses one present finding at most, wherever its line or file has moved. Of
// one that counts several things, each is matched by itself, and the message names the new ones.
[[nodiscard]] SortedByAge sort_by_age(const Audited& before, const Audited& now);

}  // namespace assertcat::audit

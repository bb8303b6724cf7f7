// Hands each selected file to its front end and merges what they find.
#pragma once

#include <set>
#include <string>

#include "languages/front_end.h"
#include "walk/walk.h"

namespace assertcat {

struct ScanOptions {
  WalkOptions walk;
  BuildOptions build;
  Shortcuts shortcuts = Shortcuts::kOn;
  std::string image;  // put on every location, where several images are scanned together
  std::function<bool(const std::string&)> is_judged_elsewhere;  // as in Sources
};

struct Scan {
  Walk walk;
  // Normalized. Entries that the walk could not read are among its observations.
  Catalog catalog;
};

// Throws Error if `catalog` cannot be opened. A fault in one file is an observation.
// If there are `parts`, real paths below a real `catalog`, only they are walked. The front ends
// still see what lies beside them.
[[nodiscard]] Scan scan(const FileSystem& files, const std::string& catalog,
                        const std::set<std::string, std::less<>>& parts, const ScanOptions& options,
                        const Workers& workers);

// The second half of scan(), for a walk that the caller has made or pruned.
[[nodiscard]] Catalog extract(const FileSystem& files, const Walk& walked,
                              const ScanOptions& options, const Workers& workers);

}  // namespace assertcat

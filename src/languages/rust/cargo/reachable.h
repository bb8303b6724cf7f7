#pragma once

#include <map>
#include <vector>

#include <llvm/ADT/DenseSet.h>

namespace assertcat::rust {

struct Package;

using PackageSet = llvm::DenseSet<const Package*>;
using Edges = std::multimap<const Package*, const Package*>;

inline void add_reachable(PackageSet& found, const Edges& edges) {
  std::vector<const Package*> pending(found.begin(), found.end());
  while (!pending.empty()) {
    const auto [begin, end] = edges.equal_range(pending.back());
    pending.pop_back();
    for (auto edge = begin; edge != end; ++edge) {
      if (found.insert(edge->second).second) pending.push_back(edge->second);
    }
  }
}

}  // namespace assertcat::rust

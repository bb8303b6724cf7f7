// Thousands of units may include one umbrella header. Most of what is below it is of interest to
// the first of them alone. For one thread.
#pragma once

#include <span>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/cpp/schedule/influences.h"

namespace assertcat::cpp {

class UnitClosures {
 public:
  UnitClosures(const Project& project, const Influences& influences);

  // The closure of `unit`. Below a header that an earlier unit with this number of FlagContexts
  // included, it has only the files that may make a difference between the two.
  std::span<const File* const> of(const File& unit, size_t flag_context);
  // As if no unit had come yet.
  void forget() { walked_.clear(); }
  // Of the last closure. Exact for each file that influences another.
  [[nodiscard]] bool holds(const File& file) const { return closure_.holds(file); }

 private:
  const std::vector<const File*>& lasting_below(const File& header);

  const Project& project_;
  std::vector<bool> is_lasting_;  // by File::id: of interest to every unit
  IncludeClosure closure_;
  IncludeClosure scratch_;
  llvm::DenseSet<std::pair<const File*, size_t>> walked_;
  llvm::DenseMap<const File*, std::vector<const File*>> lasting_;
  std::vector<const File*> files_;
};

}  // namespace assertcat::cpp

// Chooses which units to read, and which headers each of them examines. Most
// headers are examined once, and a unit that has nothing to examine is not read at all.
#pragma once

#include <span>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/cpp/clang/unit.h"
#include "languages/cpp/schedule/influences.h"

namespace assertcat::cpp {

class Schedule {
 public:
  Schedule(const Project& project, Shortcuts shortcuts, const Workers& workers);

  // Reports only on files whose code no earlier call has seen.
  void read(std::span<const Unit> units);

  [[nodiscard]] bool has_seen(const File& file) const { return seen_.contains(&file); }
  [[nodiscard]] std::vector<Reading> take_readings() { return std::move(readings_); }

 private:
  // A file, with all that its sites may depend on. The unit is null where it makes no difference.
  using View = std::tuple<const File*, const Configuration*, const Unit*>;

  [[nodiscard]] bool reports_on(const File& file, const Unit& unit) const;
  [[nodiscard]] View view_of(const File& file, const Unit& unit) const;
  [[nodiscard]] std::vector<Job> plan(std::span<const Unit* const> units,
                                      llvm::function_ref<bool(const View&)> claim,
                                      bool with_irregular);
  // Gives the files that these jobs leave unsettled.
  llvm::DenseSet<std::pair<const File*, const Configuration*>> run(std::vector<Job> jobs);

  const Project& project_;
  Shortcuts shortcuts_;
  const Workers& workers_;
  IncludeClosure closure_;
  Influences influences_;
  llvm::DenseSet<const File*> seen_;
  std::vector<Reading> readings_;
};

}  // namespace assertcat::cpp

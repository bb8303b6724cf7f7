// Chooses which units to read, and which headers each of them examines. Most
// headers are examined once, and a unit that has nothing to examine is not read at all.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/cpp/clang/unit.h"
#include "languages/cpp/schedule/contexts.h"
#include "languages/cpp/schedule/influences.h"
#include "languages/cpp/schedule/merge.h"
#include "languages/cpp/schedule/unit_closures.h"

namespace assertcat::cpp {

class Schedule {
 public:
  Schedule(const Project& project, Shortcuts shortcuts, const Workers& workers);

  // Reports only on files whose code no earlier call has seen.
  void read(std::span<const Unit> units);

  [[nodiscard]] bool has_seen(const File& file) const { return seen_.contains(&file); }
  [[nodiscard]] std::vector<Reading> take_readings() { return std::move(readings_); }

 private:
  // A file, with all that its sites may depend on in a first reading: a number of FlagContexts, and
  // one of Preambles, or 0 where the unit makes no difference.
  using View = std::tuple<const File*, size_t, size_t>;
  // A view whose reading may not hold for all units that have it.
  struct Unsettled {
    // It holds for the same preamble with these flags alike. Null if it holds for no other unit.
    std::shared_ptr<const Relevance> relevance;
  };
  using UnsettledViews = llvm::DenseMap<View, Unsettled>;
  enum class Pass { kFirst, kAgain };
  struct Planned {
    Job job;
    std::vector<View> views;  // of the files that it has claimed
  };
  // The last answer of FlagContexts for one Relevance.
  struct FlagContext {
    const Configuration* configuration = nullptr;
    size_t number = 0;
  };

  [[nodiscard]] bool reports_on(const File& file, const Unit& unit) const;
  [[nodiscard]] size_t flag_context_of(const Unit& unit, size_t relevance);
  [[nodiscard]] View view_of(const File& file, const Unit& unit);
  [[nodiscard]] std::vector<Planned> plan(std::span<const Unit* const> units,
                                          llvm::function_ref<bool(const View&, const Unit&)> claim,
                                          Pass pass);
  void add_needs(std::span<const File* const> closure, Job& job) const;
  UnsettledViews run(std::span<const Planned> planned);
  [[nodiscard]] Unsettled unsettled_by(const Reading& reading) const;
  void read_shared(std::span<const Unit* const> units);

  const Project& project_;
  Shortcuts shortcuts_;
  const Workers& workers_;
  Influences influences_;
  UnitClosures closure_;
  FlagContexts flag_contexts_;
  std::vector<FlagContext> last_flag_contexts_;  // one for each of Influences::relevances
  std::optional<Preambles> preambles_;           // of the units of one read()
  llvm::DenseSet<const File*> seen_;
  std::vector<Reading> readings_;
  RepeatFilter repeats_;
};

}  // namespace assertcat::cpp

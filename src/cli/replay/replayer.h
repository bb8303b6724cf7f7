// Runs the replays of one timeline into one folder, and judges them. Everything throws Error.
#pragma once

#include "cli/replay/replay_original.h"
#include "cli/run/run_preparation.h"
#include "output/report/replay_output.h"
#include "run/replay/outcome.h"
#include "run/replay/replay_plan.h"
#include "run/run.h"

namespace assertcat::cli {

class Replayer {
 public:
  Replayer(const Original& original, run::Settings& settings, PreparedRun& prepared,
           run::Timing timing, const std::string& folder, const Context& context);

  // Only one of these, once. Each leaves the folder complete, with its page.
  [[nodiscard]] report::ReplayResult repeat(uint64_t times);
  [[nodiscard]] report::ReplayResult shrink(run::Seconds time_limit);

  // What broke the replays off, such as a service that did not start, or "".
  [[nodiscard]] const std::string& breakdown() const { return breakdown_; }
  [[nodiscard]] int signal_number() { return interrupts_.signal_number(); }

 private:
  // Gives the outcomes of `count` more timelines, which take the plans in turn.
  std::vector<run::Outcome> play(std::span<const run::Plan> plans, uint64_t count,
                                 run::Seconds time_limit);
  [[nodiscard]] run::Outcome judge(uint64_t number, const run::Plan& plan);
  [[nodiscard]] report::ReplayResult new_result() const;
  void keep_only(uint64_t number);
  void finish();

  const Original& original_;
  run::Settings& settings_;
  PreparedRun& prepared_;
  const Context& context_;
  run::ReplayPlan replay_;
  run::RunFolder folder_;
  run::Interrupts interrupts_;
  run::MakeBackend make_backend_;
  uint64_t next_ = 1;
  report::RunRecord record_;  // of the folder, as it is now
  std::string breakdown_;
  std::set<std::string> notes_;
  std::set<std::string> warnings_;
  std::set<std::string> other_failures_;
};

}  // namespace assertcat::cli

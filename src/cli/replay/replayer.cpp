#include "cli/replay/replayer.h"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "run/replay/shrink.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

using report::ReplayResult;
using report::RunRecord;
using report::Span;
using report::TimelineRecord;

run::Seconds failure_time_of(const Original& original) {
  if (original.failures.empty()) return run::kNever;
  const std::optional<report::Incidents>& incidents = original.failures.front().incidents;
  return incidents ? incidents->time : run::kNever;
}

run::Seconds failure_time_since_faults_began(const Original& original) {
  return failure_time_of(original) - original.timeline.faults_began;
}

std::vector<Span> fault_spans_of(const TimelineRecord& timeline) {
  std::vector<Span> faults;
  std::ranges::copy_if(timeline.spans, std::back_inserter(faults), &Span::is_fault);
  return faults;
}

std::string describe(const run::Faults& faults) {
  if (faults.empty()) return "no fault";
  run::Seconds length = 0;
  for (const run::TimedFault& each : faults) length += each.end - each.start;
  return fmt::format("{}, {:.2f} s in all", counted(faults.size(), "fault"), length);
}

}  // namespace

Replayer::Replayer(const Original& original, run::Settings& settings, PreparedRun& prepared,
                   run::Timing timing, const std::string& folder, const Context& context)
    : original_(original),
      settings_(settings),
      prepared_(prepared),
      context_(context),
      replay_(run::plan_replay(settings, original.timeline, original.planned_number(),
                               failure_time_of(original), timing)),
      folder_(folder),
      make_backend_(prepared.start_backend(folder_)) {
  settings_.is_one_timeline = true;
  if (original.timeline.awaited_setup_complete) settings_.ready = run::Ready::kSetup;
  prepared_.record.replayed_timeline = original.planned_number();
  for (const report::Property& failure : original.failures) {
    prepared_.record.replayed_failures.insert(failure.message);
  }
}

ReplayResult Replayer::repeat(uint64_t times) {
  if (times == 1) next_ = original_.timeline.number;
  ReplayResult result = new_result();
  for (run::Outcome& outcome : play({&replay_.plan, 1}, times, run::kNever)) {
    ++result.replays;
    result.inconclusive += outcome.obstacle.empty() ? 0 : 1;
    if (!outcome.failures.empty() && result.failed++ == 0) {
      result.failures = std::move(outcome.failures);
    }
  }
  finish();
  return result;
}

ReplayResult Replayer::shrink(run::Seconds time_limit) {
  const auto began = std::chrono::steady_clock::now();
  size_t inconclusive = 0;
  const auto try_side_by_side = [&](std::span<const run::Faults> candidates) {
    std::vector plans(candidates.size(), replay_.plan);
    for (auto [plan, faults] : llvm::zip(plans, candidates)) plan.faults = faults;
    const std::chrono::duration<run::Seconds> taken = std::chrono::steady_clock::now() - began;
    const std::vector<run::Outcome> outcomes =
        play(plans, plans.size(), time_limit - taken.count());
    run::Round round{.is_cut_short = record_.state != RunRecord::State::kFinished};
    for (const run::Outcome& outcome : outcomes) {
      round.failed.push_back(!outcome.failures.empty());
      inconclusive += round.is_cut_short || outcome.obstacle.empty() ? 0 : 1;
    }
    return round;
  };
  const run::Shrunk shrunk =
      run::shrink({.faults = run::faults_in(original_.timeline),
                   .failure_time = failure_time_since_faults_began(original_),
                   .width = settings_.jobs,
                   .try_side_by_side = try_side_by_side,
                   .improved = [&](const run::Faults& faults) {
                     context_.note("it comes back with " + describe(faults));
                   }});
  if (!shrunk.is_finished && breakdown_.empty()) {
    context_.note(signal_number() != 0
                      ? "the search was interrupted"
                      : fmt::format("the search reached its --time-limit of {:g} s", time_limit));
  }
  ReplayResult result = new_result();
  result.search = {result.faults.size(), shrunk.tries, shrunk.is_minimal, shrunk.is_finished};
  result.replays = shrunk.tally.tries;
  result.failed = shrunk.tally.failures;
  if (result.failed == 0) {
    result.inconclusive = inconclusive;
  } else {
    keep_only(shrunk.tally.last_failure + 1);
    result.faults = fault_spans_of(record_.timelines.front());
    warnings_.clear();
    other_failures_.clear();
    result.failures = judge(original_.timeline.number, replay_.plan).failures;
  }
  finish();
  return result;
}

std::vector<run::Outcome> Replayer::play(std::span<const run::Plan> plans, uint64_t count,
                                         run::Seconds time_limit) {
  settings_.first_timeline = next_;
  settings_.timelines = count;
  const auto note_once = [&](const std::string& text) {
    if (notes_.insert(text).second) context_.note(text);
  };
  breakdown_ =
      run::run_templates({settings_, make_backend_, prepared_.record, prepared_.declarations,
                          folder_, plans, time_limit},
                         interrupts_, {context_.progress, note_once, [](const std::string&) {}});
  record_ = report::read_run(folder_.path());
  std::vector<run::Outcome> outcomes;
  outcomes.reserve(count);
  for (uint64_t i = 0; i < count; ++i) outcomes.push_back(judge(next_++, plans[i % plans.size()]));
  return outcomes;
}

run::Outcome Replayer::judge(uint64_t number, const run::Plan& plan) {
  const auto timeline = std::ranges::find(record_.timelines, number, &TimelineRecord::number);
  if (timeline == record_.timelines.end()) return {.obstacle = "it was not started"};
  run::Outcome outcome = run::judge_replay(record_, *timeline, original_.timeline,
                                           original_.failures, context_.workers);
  warnings_.insert(timeline->warnings.begin(), timeline->warnings.end());
  other_failures_.insert(outcome.other_failures.begin(), outcome.other_failures.end());
  if (!outcome.failures.empty()) return outcome;
  if (timeline->is_cut_short) return {.obstacle = "it was broken off"};
  if (!replay_.missing_commands.empty()) {
    outcome.obstacle =
        "the template no longer has " + llvm::join(replay_.missing_commands, " and ");
  } else if (outcome.obstacle.empty() &&
             run::left_out_some(plan, *timeline, failure_time_since_faults_began(original_))) {
    outcome.obstacle = "it lacks a fault or a command that came before the failure";
  }
  if (!outcome.obstacle.empty()) warnings_.insert("a replay is not judged, as " + outcome.obstacle);
  return outcome;
}

ReplayResult Replayer::new_result() const {
  ReplayResult result{.timeline = original_.timeline.number,
                      .faults = fault_spans_of(original_.timeline),
                      .folder = folder_.path()};
  for (const report::Property& failure : original_.failures) {
    result.judged.push_back(failure.message);
  }
  return result;
}

// It takes the original's number.
void Replayer::keep_only(uint64_t number) {
  TimelineRecord kept = *std::ranges::find(record_.timelines, number, &TimelineRecord::number);
  for (uint64_t other = 1; other < next_; ++other) {
    if (other != number) folder_.remove_timeline(other);
  }
  kept.number = original_.timeline.number;
  kept.folder = folder_.timeline(kept.number);
  std::filesystem::rename(folder_.timeline(number), kept.folder);
  write_record(kept);
  record_.timelines = {std::move(kept)};
  record_.state = RunRecord::State::kFinished;
  record_.error.clear();
  write_record(record_);
  folder_.seal();
}

void Replayer::finish() {
  for (const std::string& warning : warnings_) context_.warn(warning);
  for (const std::string& message : other_failures_) {
    context_.note(fmt::format("{} failed too, which is not judged", in_quotes(message)));
  }
  // A timeline that could not begin has no log to report on.
  if (std::ranges::count(record_.timelines, 0, &TimelineRecord::seconds) > 0) return;
  const std::string page = run::RunFolder::page_in(folder_.path());
  write_page(page, report_of(folder_.path(), context_));
  context_.note("the replay is drawn in " + page);
}

}  // namespace assertcat::cli

#include "report/judge/runs.h"

#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "report/judge/incidents.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::report {
namespace {

struct Starts {
  uint64_t count = 0;
  uint64_t completed = 0;
  Property property{.kind = Kind::kAlwaysOrUnreachable, .is_default = true};
};

using StartsByName = std::map<std::string, Starts>;

void add_span(Starts& starts, const Span& span, const TimelineRecord& timeline,
              const RunRecord& run, std::span<const RunRecord> runs) {
  Property& property = starts.property;
  ++starts.count;
  property.seconds += span.end - span.start;
  starts.completed += span.completed() ? 1 : 0;
  if (!span.failed()) {
    property.true_hits += span.completed() || span.type == Span::Type::kService ? 1 : 0;
    return;
  }
  add_incident(property, {runs, run, timeline}, span.end, span.name);
  if (property.false_hits++ > 0) return;
  property.passed = false;
  property.reason = span.ending();
  property.repeat = run.command_for(timeline);
  property.example = {
      .output = span.tail,
      .origin = span.output.empty() ? timeline.folder : join_path(timeline.folder, span.output)};
}

void add_exit_properties(Judgement& judged, std::string_view title, const StartsByName& all) {
  for (const auto& [name, starts] : all) {
    if (starts.count == 0) continue;
    Property property = starts.property;
    property.message = fmt::format("{}: {}", title, name);
    const std::string count = counted(starts.count, "start");
    property.reason = property.passed ? fmt::format("no failure in {}", count)
                                      : fmt::format("{} of {} failed; the first {}",
                                                    property.false_hits, count, property.reason);
    judged.properties.push_back(std::move(property));
  }
}

// A short run may miss a command by chance, so these two pass or become notes.
void add_coverage(Judgement& judged, const StartsByName& commands) {
  bool all_started = true;
  bool all_completed = true;
  for (const auto& [name, starts] : commands) {
    all_started &= starts.count > 0;
    all_completed &= starts.completed > 0;
    if (starts.count == 0) {
      judged.notes.push_back(fmt::format("no timeline chose {}", name));
    } else if (starts.completed == 0 && starts.property.passed) {
      judged.notes.push_back(
          fmt::format("{} was always stopped before it finished; try a longer --duration", name));
    }
  }
  const auto add = [&](const char* message) {
    judged.properties.push_back({.message = message,
                                 .true_hits = commands.size(),
                                 .reason = counted(commands.size(), "command"),
                                 .is_default = true});
  };
  if (all_started) add("All commands were started at least once");
  if (all_completed) add("All commands were run to completion at least once");
}

// A failure that no single timeline caused is repeated by the whole run.
void explain_unreached(Judgement& judged, std::span<const RunRecord> runs,
                       const StartsByName& commands) {
  std::map<std::string_view, bool> was_started;
  for (const auto& [name, starts] : commands) was_started[file_name_of(name)] |= starts.count > 0;
  for (Property& property : judged.properties) {
    if (property.passed) continue;
    if (property.repeat.empty()) property.repeat = runs.front().command;
    const auto found = was_started.find(file_name_of(property.place.location.file));
    if (property.hits() == 0 && found != was_started.end() && !found->second) {
      property.reason += "; no timeline chose its command";
    }
  }
}

// One timeline skips most commands, so it says nothing of what a whole run reaches.
void leave_unreached_unjudged(Judgement& judged) {
  std::set<std::string> messages;
  std::erase_if(judged.properties, [&](const Property& property) {
    const bool lacks_a_hit =
        !property.passed && (property.hits() == 0 || property.kind == Kind::kSometimes);
    if (lacks_a_hit) messages.insert(in_quotes(property.message));
    return lacks_a_hit;
  });
  if (messages.empty()) return;
  judged.notes.push_back(fmt::format("not judged, as one timeline need not reach them: {}",
                                     llvm::join(messages, ", ")));
}

void add_timeline_warnings(Judgement& judged, std::span<const RunRecord> runs) {
  std::set<std::string> warnings;
  uint64_t cut_records = 0;
  std::string first_cut;
  for (const RunRecord& run : runs) {
    for (const TimelineRecord& timeline : run.timelines) {
      warnings.insert(timeline.warnings.begin(), timeline.warnings.end());
      if (cut_records == 0) first_cut = join_path(timeline.folder, kCutOffFile);
      cut_records += timeline.cut_records;
    }
  }
  judged.warnings.insert(judged.warnings.end(), warnings.begin(), warnings.end());
  judged.torn_lines += cut_records;
  if (cut_records == 0) return;
  judged.warnings.push_back(fmt::format("skipped {} that a kill cut off; see {}",
                                        counted(cut_records, "record"), first_cut));
}

// A shard that broke down must not pass for having found nothing.
void add_state(Judgement& judged, const RunRecord& run) {
  if (run.state == RunRecord::State::kFinished) return;
  if (run.state == RunRecord::State::kInterrupted) {
    judged.warnings.push_back(fmt::format(
        "the run in {} was interrupted, so it may have had no time to reach some properties",
        run.folder));
    return;
  }
  judged.properties.push_back(
      {.message = fmt::format("The run reaches its end: seed {}", run.seed),
       .passed = false,
       .false_hits = 1,
       .reason = run.error.empty() ? "it was killed, or is still running" : run.error,
       .is_default = true,
       .repeat = run.command});
}

}  // namespace

Judgement judge_runs(std::span<const RunRecord> runs, std::vector<Property> assertions) {
  Judgement judged{.properties = std::move(assertions)};
  if (runs.empty()) return judged;
  StartsByName commands;
  StartsByName services;
  for (const RunRecord& run : runs) {
    for (const std::string& name : run.commands) commands.try_emplace(name);
    for (const TimelineRecord& timeline : run.timelines) {
      for (const Span& span : timeline.spans) {
        if (span.type == Span::Type::kService)
          add_span(services[span.name], span, timeline, run, runs);
        if (span.type != Span::Type::kCommand) continue;
        add_span(commands[timeline.template_name + '/' + span.name], span, timeline, run, runs);
      }
    }
  }
  if (runs.size() == 1 && runs.front().is_one_timeline) leave_unreached_unjudged(judged);
  explain_unreached(judged, runs, commands);
  add_violations(judged.properties, runs);
  add_exit_properties(judged, "Commands finish with zero exit code", commands);
  add_exit_properties(judged, "Services do not crash", services);
  add_coverage(judged, commands);
  add_timeline_warnings(judged, runs);
  for (const RunRecord& run : runs) add_state(judged, run);
  return judged;
}

}  // namespace assertcat::report

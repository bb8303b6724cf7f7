#include "run/replay/replay_plan.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "run/plan/container_command.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

using report::Span;

// Keeps the ending from stopping a command that is a little later with its failure.
constexpr Seconds kTimeAfterFailure = 0.5;

void require_target(const Settings& settings, const Span& fault) {
  const auto require_service = [&](const std::string& name) -> const Service& {
    const auto found = std::ranges::find(settings.services, name, &Service::name);
    if (found != settings.services.end()) return *found;
    throw Error(fmt::format("a fault struck the service {}, which is gone", in_quotes(name)));
  };
  const Service& target = require_service(fault.name);
  for (const auto& [from, to] : fault.effect.links) {
    require_service(from);
    require_service(to);
  }
  const bool is_on_host = !settings.has_containers;
  const bool can_cut =
      settings.faults.contains(FaultType::kNetwork) && target.ports.contains(fault.effect.port);
  if (is_on_host &&
      (fault.type == Span::Type::kThrottle || (fault.type == Span::Type::kNetwork && !can_cut))) {
    throw Error("the run's options do not allow its fault: " + fault.fault_text());
  }
}

const TestCommand* command_of(const Span& span, const TestTemplate& test_template) {
  const TestCommand* found = nullptr;
  for (const TestCommand& command : test_template.commands) {
    if (command.name != span.name) continue;
    if (found == nullptr || place_of(command).first == span.container) found = &command;
  }
  return found;
}

using Process = std::pair<std::string, uint64_t>;  // a name, and which start of it

std::map<Process, Seconds> first_passing_hits(const report::TimelineRecord& record) {
  std::map<Process, Seconds> times;
  const std::string path = join_path(record.folder, report::kHistoryFile);
  if (!std::filesystem::exists(path)) return times;
  report::read_history(path, [&](const report::HistoryEntry& entry) {
    if (entry.type != report::HistoryEntry::Type::kHit) return;
    times.try_emplace({std::string(entry.source), entry.start}, entry.time);
  });
  return times;
}

// Whether a fault is still to come at this hit, and none can have caused or delayed it.
bool leads_up_to_fault(const Span& command, Seconds hit, const report::TimelineRecord& record) {
  const auto next = std::ranges::find_if(
      record.spans, [&](const Span& span) { return span.is_fault() && span.end > command.start; });
  return next != record.spans.end() && hit < next->start;
}

// The seed's own plan, unless templates have come or gone since.
Plan seeded_plan(const Settings& settings, const std::string& template_name, uint64_t number) {
  const auto found = std::ranges::find(settings.templates, template_name, &TestTemplate::name);
  if (found == settings.templates.end()) {
    throw Error(fmt::format("the template {} is gone", in_quotes(template_name)));
  }
  const Plan plan = plan_timeline(settings.templates, settings.seed, number);
  return plan_timeline(
      plan.test_template == &*found ? std::span(settings.templates) : std::span(&*found, 1),
      settings.seed, number);
}

}  // namespace

ReplayPlan plan_replay(const Settings& settings, const report::TimelineRecord& record,
                       uint64_t number, Seconds failure_time, Timing timing) {
  ReplayPlan replay{seeded_plan(settings, record.template_name, number)};
  Plan& plan = replay.plan;
  Recording recording;
  const std::map<Process, Seconds> hits = first_passing_hits(record);
  Seconds end = record.seconds;
  for (const Span& span : record.spans) {
    if (span.is_fault()) {
      require_target(settings, span);
      recording.had_faults = true;
    }
    if (span.type == Span::Type::kWaiting && span.start > record.faults_began) {
      end = std::min(end, span.start);
    }
    if (span.type != Span::Type::kCommand) continue;
    const TestCommand* command = command_of(span, *plan.test_template);
    if (command == nullptr) {
      replay.missing_commands.insert(span.name);
    } else if (command->role == Role::kFirst) {
      plan.first = command;
    } else if (command->role == Role::kEventually || command->role == Role::kFinally) {
      plan.ending = command;
      end = std::min(end, span.start);
    } else {
      recording.starts.push_back(
          {command, span.start - record.faults_began, span.outcome != Span::Outcome::kStopped});
      const auto hit = hits.find({span.name, span.number});
      if (hit != hits.end() && hit->second > span.start && hit->second < failure_time &&
          leads_up_to_fault(span, hit->second, record)) {
        recording.starts.back().first_hit = hit->second - record.faults_began;
      }
    }
  }
  const bool kills_drivers = plan.ending != nullptr && plan.ending->role == Role::kEventually;
  if (kills_drivers && failure_time <= end) end = std::max(end, failure_time + kTimeAfterFailure);
  recording.end = end - record.faults_began;
  if (!kills_drivers) recording.end = std::min(recording.end, settings.duration);
  plan.faults = faults_in(record);
  // A timeline that broke off before its drivers has nothing to play.
  if (timing == Timing::kProgress && !recording.starts.empty()) {
    plan.recording = std::move(recording);
  }
  return replay;
}

}  // namespace assertcat::run

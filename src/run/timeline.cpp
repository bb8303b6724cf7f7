#include "run/timeline.h"

#include <poll.h>

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "fs/path.h"
#include "model/sdk.h"
#include "run/quiet_requests.h"
#include "run/scheduler.h"
#include "run/services.h"
#include "run/system.h"
#include "support/text.h"

namespace assertcat::run {
namespace {

constexpr Seconds kProbeInterval = 0.01;
constexpr Seconds kProgressInterval = 0.1;

// Commands start elsewhere, and must find what they would from the user's folder.
std::string with_absolute_entries(llvm::StringRef search_path, const std::string& folder) {
  std::vector<std::string> entries;
  for (const llvm::StringRef entry : llvm::split(search_path, ':')) {
    entries.push_back(entry.empty() || entry.starts_with('$') ? entry.str()
                                                              : join_path(folder, entry));
  }
  return llvm::join(entries, ":");
}

auto shared_environment(const Settings& settings, const RunFolder& folder) {
  auto environment = settings.environment;
  // The report reads the manifest itself. An SDK that loaded one would give hits its files.
  environment.erase(std::string(kManifestVariable));
  for (const char* name : {"PATH", "PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH"}) {
    const auto found = environment.find(name);
    if (found == environment.end()) continue;
    found->second = with_absolute_entries(found->second, settings.start_folder);
  }
  environment["ASSERTCAT_START_DIR"] = settings.start_folder;
  environment["ANTITHESIS_STOP_FAULTS"] = folder.stop_faults_program();
  // Or a Python command that is killed would lose what it printed.
  environment.try_emplace("PYTHONUNBUFFERED", "1");
  return environment;
}

class Timeline {
 public:
  Timeline(const Settings& settings, const Plan& plan, const Surroundings& surroundings,
           Stage& stage, const PrivateNetwork* network)
      : settings_(settings),
        plan_(plan),
        surroundings_(surroundings),
        stage_(stage),
        services_(settings, stage, network),
        requests_(surroundings.address),
        scheduler_(plan, settings.duration),
        faults_(possible_faults(settings), settings.fault_interval,
                Random(plan.seed, Stream::kFaults, plan.number)),
        scratch_(join_path(stage.folder(), "scratch")) {
    make_folder(scratch_);
  }

  void run() {
    begin_waiting();
    while (!surroundings_.is_interrupted()) {
      take_quiet_requests();
      note_ended_commands();
      // The scheduler goes first, so that no fault begins after the moment for the ending.
      if (has_set_up_) follow_scheduler();
      if (scheduler_.phase() == Scheduler::Phase::kDone) return;
      for (const FaultChange& change : faults_.advance(stage_.now())) {
        services_.apply(change);
        fault_count_ += change.begins ? 1 : 0;
      }
      services_.tend();
      if (services_.have_restarted()) requests_.confirm();
      if (waiting_ && services_are_ready()) {
        end_waiting();
      } else {
        wait();
      }
    }
  }

  [[nodiscard]] bool went_by_ports() const { return services_.went_by_ports(); }
  [[nodiscard]] bool started_too_early() const { return services_.announced_setup_late(); }

 private:
  void begin_waiting() {
    if (!settings_.services.empty()) {
      waiting_ = stage_.begin_span(Span::Type::kWaiting);
    } else if (std::exchange(has_set_up_, true)) {
      scheduler_.restored();
    }
  }

  bool services_are_ready() {
    if (!has_set_up_) return services_.have_set_up();
    return services_.have_recovered(stage_.span(*waiting_).start);
  }

  void end_waiting() {
    stage_.span(*waiting_).end = stage_.now();
    waiting_.reset();
    if (std::exchange(has_set_up_, true)) scheduler_.restored();
  }

  void take_quiet_requests() {
    for (const Seconds length : requests_.take()) {
      const Seconds now = stage_.now();
      faults_.stop_for(now, length);
      if (!quiet_ || stage_.span(*quiet_).end < now) {
        quiet_ = stage_.begin_span(Span::Type::kQuiet);
        stage_.span(*quiet_).start = stage_.span(*quiet_).end = now;
      }
      stage_.span(*quiet_).end = std::max(stage_.span(*quiet_).end, now + length);
    }
  }

  void note_ended_commands() {
    std::erase_if(running_, [&](const auto& entry) {
      const auto [ticket, id] = entry;
      if (!stage_.has_ended(id)) return false;
      using enum Scheduler::Killed;
      scheduler_.ended(ticket, stage_.now(), stage_.span(id).completed() ? kNo : kYes);
      return true;
    });
  }

  void follow_scheduler() {
    for (std::vector<Step> steps; !(steps = scheduler_.advance(stage_.now())).empty();) {
      for (const Step& step : steps) take(step);
    }
  }

  void take(const Step& step) {
    switch (step.type) {
      case Step::Type::kStart:
        running_[step.ticket] = stage_.start({.name = step.command->name,
                                              .arguments = {step.command->path},
                                              .working_folder = scratch_,
                                              .data_folder = scratch_,
                                              .time_limit = settings_.command_timeout,
                                              .repeats = step.command->role != Role::kFirst});
        ++command_count_;
        return;
      case Step::Type::kKill:
        return stage_.kill(running_.at(step.ticket));
      case Step::Type::kBeginFaults:
        return faults_.begin(stage_.now());
      case Step::Type::kEndFaults:
        faults_.end();
        return begin_waiting();
    }
  }

  void wait() {
    const Seconds now = stage_.now();
    if (now >= next_progress_) {
      surroundings_.show_progress(progress());
      next_progress_ = now + kProgressInterval;
    }
    std::vector<int> others = requests_.descriptors();
    others.insert(others.end(), surroundings_.interrupts.begin(), surroundings_.interrupts.end());
    stage_.wait(std::min({scheduler_.next_wake(), faults_.next_wake(), next_progress_,
                          waiting_ ? now + kProbeInterval : kNever}),
                others);
  }

  std::string progress() {
    std::string doing = running_.empty() ? "" : stage_.span(running_.begin()->second).name;
    if (running_.size() > 1) doing += fmt::format(" and {} more", running_.size() - 1);
    if (waiting_) doing = "waiting for services";
    if (quiet_ && stage_.span(*quiet_).end > stage_.now()) doing += " (quiet)";
    return printable(fmt::format(
        "Timeline {}/{} ({})  {:.1f} s  {}, {}  {}", plan_.number,
        settings_.first_timeline + settings_.timelines - 1, plan_.test_template->name, stage_.now(),
        counted(command_count_, "command"), counted(fault_count_, "fault"), doing));
  }

  const Settings& settings_;
  const Plan& plan_;
  const Surroundings& surroundings_;
  Stage& stage_;
  Services services_;
  QuietRequests requests_;
  Scheduler scheduler_;
  FaultPlanner faults_;
  std::string scratch_;

  bool has_set_up_ = false;
  std::optional<SpanId> waiting_;     // for the services: at the start, and before the ending
  std::optional<SpanId> quiet_;       // the latest
  std::map<size_t, SpanId> running_;  // by ticket
  size_t command_count_ = 0;
  size_t fault_count_ = 0;
  Seconds next_progress_ = 0;
};

}  // namespace

bool Surroundings::is_interrupted() const {
  std::vector<pollfd> watched;
  watched.reserve(interrupts.size());
  for (const int descriptor : interrupts) watched.push_back({descriptor, POLLIN});
  return poll(watched.data(), watched.size(), 0) > 0;
}

Ready run_timeline(const Settings& settings, uint64_t number, const Surroundings& surroundings) {
  const Plan plan = plan_timeline(settings.templates, settings.seed, number);
  // A new one each time, so that no closing connection is carried over.
  std::optional<PrivateNetwork> network;
  if (settings.faults.contains(FaultType::kNetwork)) network.emplace();

  report::TimelineRecord record{.number = number,
                                .template_name = plan.test_template->name,
                                .folder = surroundings.folder.timeline(number)};
  make_folder(record.folder);
  Stage stage(record, shared_environment(settings, surroundings.folder));
  report::write_record(record);
  // It outlives the processes: one that is still asking to stop faults must not fail for that.
  std::optional<Timeline> timeline;
  std::exception_ptr failure;
  try {
    timeline.emplace(settings, plan, surroundings, stage, network ? &*network : nullptr).run();
  } catch (...) {
    failure = std::current_exception();
  }
  stage.clear();
  const bool started_too_early = timeline && timeline->started_too_early();
  if (started_too_early) {
    record.warnings.insert(fmt::format(
        "in timeline {}, commands started before setup_complete, as the ports were open and no "
        "service had loaded an SDK yet; give --ready setup",
        number));
  }
  report::write_record(record);
  if (failure) std::rethrow_exception(failure);
  if (started_too_early) return Ready::kSetup;
  if (settings.ready != Ready::kUnknown) return settings.ready;
  return timeline->went_by_ports() ? Ready::kEither : Ready::kUnknown;
}

}  // namespace assertcat::run

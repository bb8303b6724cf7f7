#include "run/engine/timeline.h"

#include <algorithm>

#include <fmt/core.h>

#include "run/engine/services.h"
#include "run/plan/playback.h"
#include "run/plan/scheduler.h"
#include "support/text.h"

namespace assertcat::run {
namespace {

constexpr Seconds kProbeInterval = 0.01;
constexpr Seconds kProgressInterval = 0.1;

FaultSource fault_source_of(const Settings& settings, const Plan& plan) {
  if (plan.recording) return listed_faults({});
  if (plan.faults) return listed_faults(*plan.faults);
  return random_faults(settings, Random(plan.seed, Stream::kFaults, plan.number));
}

class Timeline {
 public:
  Timeline(const Settings& settings, const Plan& plan, Backend& backend, Recorder& recorder,
           Processes& processes, ShowProgress show_progress)
      : settings_(settings),
        plan_(plan),
        backend_(backend),
        recorder_(recorder),
        processes_(processes),
        show_progress_(show_progress),
        services_(settings, backend, recorder, processes),
        scheduler_(plan, settings.duration),
        faults_(fault_source_of(settings, plan)) {}

  void run() {
    begin_waiting();
    while (!backend_.is_interrupted()) {
      take_quiet_requests();
      note_progress_of_commands();
      // The scheduler goes first, so that no fault begins after the moment for the ending.
      if (has_set_up_) follow_scheduler();
      follow_playback();
      if (scheduler_.phase() == Scheduler::Phase::kDone) return;
      for (const FaultChange& change : faults_.advance(backend_.now())) {
        services_.apply(change);
        fault_count_ += change.begins ? 1 : 0;
      }
      services_.tend();
      if (services_.have_restarted()) backend_.confirm_quiet_requests();
      if (waiting_ && services_are_ready()) {
        end_waiting();
      } else {
        wait();
      }
    }
  }

  // Once the last records are in.
  Ready review_setup() {
    if (services_.announced_setup_late()) {
      recorder_.warn(fmt::format(
          "in timeline {}, commands started before setup_complete, as the ports were open and no "
          "service had loaded an SDK yet; give --ready setup",
          plan_.number));
      return Ready::kSetup;
    }
    const bool has_learnt = settings_.ready == Ready::kUnknown && services_.went_by_ports();
    return has_learnt ? Ready::kEither : settings_.ready;
  }

 private:
  void begin_waiting() {
    if (!settings_.services.empty()) {
      waiting_ = recorder_.begin_span(Span::Type::kWaiting);
    } else if (std::exchange(has_set_up_, true)) {
      scheduler_.restored();
    }
  }

  bool services_are_ready() {
    if (!has_set_up_) return services_.have_set_up();
    return services_.have_recovered(recorder_.span(*waiting_).start);
  }

  void end_waiting() {
    recorder_.end_span(*waiting_);
    waiting_.reset();
    if (std::exchange(has_set_up_, true)) scheduler_.restored();
  }

  void take_quiet_requests() {
    for (const Seconds length : backend_.take_quiet_requests()) {
      const Seconds now = backend_.now();
      faults_.stop_for(now, length);
      if (!quiet_ || recorder_.span(*quiet_).end < now) {
        quiet_ = recorder_.begin_span(Span::Type::kQuiet);
        recorder_.span(*quiet_).start = recorder_.span(*quiet_).end = now;
      }
      recorder_.span(*quiet_).end = std::max(recorder_.span(*quiet_).end, now + length);
    }
  }

  void note_progress_of_commands() {
    std::erase_if(running_, [&](const auto& entry) {
      const auto [ticket, id] = entry;
      const auto hit = recorder_.first_hits().find(id);
      if (playback_ && hit != recorder_.first_hits().end()) {
        playback_->note_first_hit(ticket, hit->second);
      }
      if (!recorder_.has_ended(id)) return false;
      using enum Scheduler::Killed;
      scheduler_.ended(ticket, backend_.now(), recorder_.span(id).completed() ? kNo : kYes);
      return true;
    });
  }

  void follow_scheduler() {
    for (std::vector<Step> steps; !(steps = scheduler_.advance(backend_.now())).empty();) {
      for (const Step& step : steps) take(step);
    }
  }

  void follow_playback() {
    if (!playback_) return;
    playback_->advance(backend_.now());
    follow_scheduler();
    if (!playback_->has_left_out()) return;
    recorder_.warn(
        "a command or a quiet period lasted far longer than recorded, so the replay "
        "went on without what had to wait for it");
  }

  void take(const Step& step) {
    switch (step.type) {
      case Step::Type::kStart:
        running_[step.ticket] = processes_.start(*step.command, settings_.command_timeout);
        ++command_count_;
        return;
      case Step::Type::kKill:
        return processes_.kill(running_.at(step.ticket));
      case Step::Type::kBeginFaults:
        recorder_.note_that_faults_begin();
        if (plan_.recording) playback_.emplace(plan_, backend_.now(), scheduler_, faults_);
        return faults_.begin(backend_.now());
      case Step::Type::kEndFaults:
        faults_.end();
        return begin_waiting();
    }
  }

  void wait() {
    const Seconds now = backend_.now();
    if (now >= next_progress_) {
      show_progress_(progress());
      next_progress_ = now + kProgressInterval;
    }
    processes_.wait(std::min({scheduler_.next_wake(), faults_.next_wake(), next_progress_,
                              playback_ ? playback_->next_wake() : kNever,
                              waiting_ ? now + kProbeInterval : kNever}));
  }

  std::string progress() {
    std::string doing = running_.empty() ? "" : recorder_.span(running_.begin()->second).name;
    if (running_.size() > 1) doing += fmt::format(" and {} more", running_.size() - 1);
    if (waiting_) doing = "waiting for services";
    if (quiet_ && recorder_.span(*quiet_).end > backend_.now()) doing += " (quiet)";
    const std::string title = plan_.faults
                                  ? fmt::format("Replay of timeline {}", plan_.number)
                                  : fmt::format("Timeline {}/{}", plan_.number,
                                                settings_.first_timeline + settings_.timelines - 1);
    return printable(fmt::format("{} ({})  {:.1f} s  {}, {}  {}", title, plan_.test_template->name,
                                 backend_.now(), counted(command_count_, "command"),
                                 counted(fault_count_, "fault"), doing));
  }

  const Settings& settings_;
  const Plan& plan_;
  Backend& backend_;
  Recorder& recorder_;
  Processes& processes_;
  ShowProgress show_progress_;
  Services services_;
  Scheduler scheduler_;
  FaultPlanner faults_;
  std::optional<Playback> playback_;

  bool has_set_up_ = false;
  std::optional<SpanId> waiting_;     // for the services: at the start, and before the ending
  std::optional<SpanId> quiet_;       // the latest
  std::map<size_t, SpanId> running_;  // by ticket
  size_t command_count_ = 0;
  size_t fault_count_ = 0;
  Seconds next_progress_ = 0;
};

}  // namespace

Ready run_timeline(const Settings& settings, const Plan& plan, Backend& backend,
                   report::TimelineRecord& record, ShowProgress show_progress) {
  Recorder recorder(record, backend);
  Processes processes(plan, backend, recorder);
  Timeline timeline(settings, plan, backend, recorder, processes, show_progress);
  std::exception_ptr failure;
  try {
    timeline.run();
  } catch (...) {
    failure = std::current_exception();
  }
  processes.kill_all();
  recorder.finish();
  const Ready ready = timeline.review_setup();
  if (failure) std::rethrow_exception(failure);
  return ready;
}

}  // namespace assertcat::run

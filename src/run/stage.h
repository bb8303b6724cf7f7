// The processes of one timeline, with their output, their SDK records and the record of their
// lives. It starts and ends them when told to, and decides nothing. Everything throws Error.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "report/run_record.h"
#include "run/process.h"
#include "run/sdk_channel.h"
#include "run/settings.h"

namespace assertcat::run {

using report::Span;

// An index into the timeline's spans.
using SpanId = size_t;

struct Launch {
  Span::Type type = Span::Type::kCommand;
  std::string name;
  std::vector<std::string> arguments;
  std::string working_folder;
  std::string data_folder;
  Seconds time_limit = kNever;
  bool repeats = false;
};

class Stage {
 public:
  // `environment` is what all processes share. The clock starts here.
  Stage(report::TimelineRecord& record,
        std::map<std::string, std::string, std::less<>> environment);

  [[nodiscard]] Seconds now() const;
  [[nodiscard]] const std::string& folder() const { return record_.folder; }
  [[nodiscard]] Span& span(SpanId id) { return record_.spans[id]; }
  // Its end is kNever until it is set.
  SpanId begin_span(Span::Type type, std::string name = {});

  SpanId start(const Launch& launch);
  // A command ends with its own process, though what it left behind lives on. A service, and
  // whatever was killed, ends with the last of its processes.
  [[nodiscard]] bool has_ended(SpanId id) const { return record_.spans[id].end != kNever; }
  void kill(SpanId id, Span::Outcome outcome = Span::Outcome::kStopped);
  void pause(SpanId id);
  void resume(SpanId id);

  [[nodiscard]] bool saw_setup_complete() const { return !announcers_.empty(); }
  [[nodiscard]] bool saw_setup_complete_from(SpanId id) const { return announcers_.contains(id); }
  [[nodiscard]] bool saw_sdk_record_from(SpanId id) const { return sdk_users_.contains(id); }
  // The last lines that it printed.
  [[nodiscard]] std::string tail_of(SpanId id) const;

  // Handles what the processes do, until one has done something, one of `others` is readable, or
  // the time has come.
  void wait(Seconds until, std::span<const int> others = {});

  // Kills every process, keeps their last records, and ends every span.
  void clear();

 private:
  struct Actor {
    SdkChannel channel;
    std::string output_folder;  // its ANTITHESIS_OUTPUT_DIR
    LineReader appended;        // the log in there
    std::unique_ptr<Process> process;
    Seconds deadline = kNever;
    bool repeats = false;
    Span::Outcome killed_as = Span::Outcome::kNone;
    bool is_paused = false;
    bool ended_in_mid_line = false;  // by itself, so a later kill is not to blame
  };

  void limit_leftovers();
  void observe(std::string_view lines, SpanId source);
  void log(const Descriptor& file, std::string_view lines, SpanId source);
  void log_the_rest(LineReader& reader, const Descriptor& file, SpanId source);
  void warn_of_second_sender();
  void on_status(SpanId id, int status);
  void on_gone(SpanId id);
  void end(SpanId id);

  report::TimelineRecord& record_;
  std::map<std::string, std::string, std::less<>> environment_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Descriptor log_;
  Descriptor appended_log_;  // gathers the log in each ANTITHESIS_OUTPUT_DIR
  std::map<SpanId, Actor> actors_;
  size_t commands_started_ = 0;
  std::set<SpanId> announcers_;
  std::set<SpanId> sdk_users_;
  std::set<std::string> violated_;
  std::set<std::string> failed_names_;
};

}  // namespace assertcat::run

// Fills in a timeline's record as things happen.
#pragma once

#include <map>
#include <set>

#include "run/engine/backend.h"

namespace assertcat::run {

using report::Span;

// An index into the timeline's spans.
using SpanId = size_t;

class Recorder {
 public:
  Recorder(report::TimelineRecord& record, const Backend& backend)
      : record_(record), backend_(backend) {}

  [[nodiscard]] Span& span(SpanId id) { return record_.spans[id]; }
  [[nodiscard]] SpanId next_span() const { return record_.spans.size(); }
  // Its end is kNever until it is set.
  SpanId begin_span(Span::Type type, std::string name = {});
  void end_span(SpanId id);
  [[nodiscard]] bool has_ended(SpanId id) const { return record_.spans[id].end != kNever; }
  [[nodiscard]] std::string output_path(SpanId id) const;

  void note(SpanId source, const report::Record& record, Seconds time);
  void note(SpanId source, Remains remains);
  void note_that_faults_begin() { record_.faults_began = backend_.now(); }
  void warn(std::string text) { record_.warnings.insert(std::move(text)); }

  [[nodiscard]] bool saw_setup_complete() const { return !setup_senders_.empty(); }
  [[nodiscard]] bool saw_setup_complete_from(SpanId id) const {
    return setup_senders_.contains(id);
  }
  [[nodiscard]] bool saw_sdk_record_from(SpanId id) const { return sdk_users_.contains(id); }
  [[nodiscard]] const std::map<SpanId, Seconds>& first_hits() const { return first_hits_; }

  // Ends the timeline, and every span with it.
  void finish();

 private:
  void note_hit(SpanId source, const report::Record& record, Seconds time);
  [[nodiscard]] report::Milestone milestone() const;
  void warn_of_second_sender();

  report::TimelineRecord& record_;
  const Backend& backend_;
  std::set<SpanId> setup_senders_;
  std::set<SpanId> sdk_users_;
  std::map<SpanId, Seconds> first_hits_;
  report::Milestone commands_;
  Seconds last_command_event_ = 0;
  std::set<std::string> violated_;
  std::set<std::string> failed_names_;
};

}  // namespace assertcat::run

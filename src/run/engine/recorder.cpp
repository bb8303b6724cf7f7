#include "run/engine/recorder.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "report/log/json_cursor.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

// What a process prints this soon after a failed hit, and before it ends, is likely to explain it.
constexpr Seconds kAftermath = 1;

std::string hit_text(const report::Record& record, const std::string& message) {
  constexpr size_t kMaxDetailsBytes = 1000;
  std::string text = fmt::format("{} \"{}\" is ", name_of(record.kind), message);
  const bool has_condition = record.kind != Kind::kReachable && record.kind != Kind::kUnreachable;
  text += !has_condition ? "reached" : record.condition ? "true" : "false";
  if (record.details.empty() || record.details == "null" || record.details == "{}") return text;
  return fmt::format("{} {}{}", text, record.details.substr(0, kMaxDetailsBytes),
                     record.details.size() > kMaxDetailsBytes ? "…" : "");
}

}  // namespace

SpanId Recorder::begin_span(Span::Type type, std::string name) {
  Span& begun = record_.spans.emplace_back(
      Span{.type = type, .name = std::move(name), .start = backend_.now(), .end = kNever});
  if (begun.is_fault()) begun.began_at = milestone();
  if (type == Span::Type::kCommand) {
    ++commands_.started;
    last_command_event_ = begun.start;
  }
  return record_.spans.size() - 1;
}

void Recorder::end_span(SpanId id) {
  Span& ended = span(id);
  ended.end = backend_.now();
  if (ended.is_fault()) ended.ended_at = milestone();
  if (ended.type == Span::Type::kCommand) {
    ++commands_.ended;
    last_command_event_ = ended.end;
  }
  if (ended.failed() && failed_names_.insert(ended.name).second) {
    ended.tail = backend_.last_lines_of(ended.output);
  }
}

report::Milestone Recorder::milestone() const {
  return {commands_.started, commands_.ended, backend_.now() - last_command_event_};
}

std::string Recorder::output_path(SpanId id) const {
  return join_path(record_.folder, record_.spans[id].output);
}

void Recorder::note(SpanId source, const report::Record& record, Seconds time) {
  if (record.type == report::Record::Type::kSetupComplete) {
    setup_senders_.insert(source);
    record_.hits.push_back({time, source, report::HistoryEntry::Type::kSetupComplete, "complete"});
  }
  if (record.type != report::Record::Type::kUserEvent) sdk_users_.insert(source);
  if (record.hit) note_hit(source, record, time);
}

void Recorder::note_hit(SpanId source, const report::Record& record, Seconds time) {
  using enum report::HistoryEntry::Type;
  const std::string message = report::text_of(record.message);
  const bool is_violation = report::is_violation(record.kind, record.condition);
  record_.hits.push_back(
      {time, source, is_violation ? kViolation : kHit, hit_text(record, message)});
  first_hits_.try_emplace(source, time);
  if (!is_violation || !violated_.insert(message).second) return;
  report::Violation& seen =
      record_.violations.emplace_back(report::Violation{.time = time, .message = message});
  if (source == kNoProcess) return;
  seen.name = span(source).name;
  seen.number = span(source).number;
  seen.tail = backend_.last_lines_of(span(source).output);
}

void Recorder::note(SpanId source, Remains remains) {
  for (report::Violation& seen : record_.violations) {
    if (seen.name == span(source).name && seen.number == span(source).number &&
        backend_.now() < seen.time + kAftermath) {
      seen.tail = backend_.last_lines_of(span(source).output);
    }
  }
  if (!remains.has_output) span(source).output.clear();
}

void Recorder::finish() {
  warn_of_second_sender();
  record_.seconds = backend_.now();
  for (Span& each : record_.spans) each.end = std::min(each.end, record_.seconds);
}

void Recorder::warn_of_second_sender() {
  std::set<std::string> names;
  for (const SpanId id : setup_senders_) {
    if (id != kNoProcess) names.insert(span(id).name);
  }
  if (names.size() < 2) return;
  warn(fmt::format(
      "setup_complete was sent by {}; the platform starts commands at the first, so let only one "
      "send it, once all are ready",
      llvm::join(names, " and by ")));
}

}  // namespace assertcat::run

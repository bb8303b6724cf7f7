#include "run/engine/recorder.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "report/log/json_cursor.h"
#include "trees/path.h"

namespace assertcat::run {

SpanId Recorder::begin_span(Span::Type type, std::string name) {
  record_.spans.push_back(
      {.type = type, .name = std::move(name), .start = backend_.now(), .end = kNever});
  return record_.spans.size() - 1;
}

void Recorder::end_span(SpanId id) {
  Span& ended = span(id);
  ended.end = backend_.now();
  if (ended.failed() && failed_names_.insert(ended.name).second) {
    ended.tail = backend_.last_lines_of(ended.output);
  }
}

std::string Recorder::output_path(SpanId id) const {
  return join_path(record_.folder, record_.spans[id].output);
}

void Recorder::note(SpanId source, const report::Record& record) {
  if (record.type == report::Record::Type::kSetupComplete) setup_senders_.insert(source);
  if (record.type != report::Record::Type::kUserEvent) sdk_users_.insert(source);
  if (!record.hit || !report::is_violation(record.kind, record.condition)) return;
  const auto [message, is_new] = violated_.insert(report::text_of(record.message));
  if (is_new) record_.violations.push_back({backend_.now(), span(source).name, *message});
}

void Recorder::note(SpanId source, Remains remains) {
  record_.cut_records += remains.cut_records;
  if (!remains.has_output) span(source).output.clear();
}

void Recorder::finish() {
  warn_of_second_sender();
  record_.seconds = backend_.now();
  for (Span& each : record_.spans) each.end = std::min(each.end, record_.seconds);
}

void Recorder::warn_of_second_sender() {
  std::set<std::string> names;
  for (const SpanId id : setup_senders_) names.insert(span(id).name);
  if (names.size() < 2) return;
  warn(fmt::format(
      "setup_complete was sent by {}; the platform starts commands at the first, so let only one "
      "send it, once all are ready",
      llvm::join(names, " and by ")));
}

}  // namespace assertcat::run

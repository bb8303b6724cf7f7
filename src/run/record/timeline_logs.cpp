#include "run/record/timeline_logs.h"

#include "report/log/json_cursor.h"
#include "report/log/record.h"
#include "report/log/run_record.h"
#include "run/record/history_writer.h"
#include "run/system.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

// For either end of one output. A driver may flood in each of thousands of starts, so those that
// begin once the timeline has kept much get the small cap.
constexpr size_t kCap = size_t{8} << 20;
constexpr size_t kSmallCap = size_t{8} << 10;
constexpr size_t kMuch = size_t{64} << 20;

}  // namespace

TimelineLogs::TimelineLogs(std::string folder)
    : folder_(std::move(folder)),
      local_output_(open_log_in(folder_)),
      output_folder_(open_log_in(join_path(folder_, report::kOutputFolder))) {}

void TimelineLogs::append(Log log, std::string_view lines) const {
  write_all(log == Log::kLocalOutput ? local_output_ : output_folder_, lines);
}

void TimelineLogs::set_aside(std::string_view cut_record) {
  write_all(open_to_append(join_path(folder_, report::kCutOffFile)),
            std::string(cut_record) + '\n');
  ++cut_records_;
}

void TimelineLogs::set_aside_cut_record(std::string& line) {
  std::string_view last;
  report::read_records(
      line, [&](const report::Record&) { last = {}; }, [&](std::string_view part) { last = part; });
  if (last.empty() || !report::JsonCursor(last).value().empty()) return;
  set_aside(last);
  line.resize(line.size() - last.size());
}

void TimelineLogs::begin_output(ProcessId id, const std::string& name) {
  const size_t cap = kept_ < kMuch ? kCap : kSmallCap;
  printers_[id] = {&outputs_.try_emplace(name, join_path(folder_, name), cap).first->second};
}

void TimelineLogs::print(ProcessId id, Seconds time, std::string_view text) {
  Printer& printer = printers_.at(id);
  printer.last_time = time;
  kept_ -= printer.output->size();
  printer.output->print(id, time, text);
  kept_ += printer.output->size();
}

bool TimelineLogs::end_output(ProcessId id) {
  Output& output = *printers_.at(id).output;
  kept_ -= output.size();
  output.end_line();
  kept_ += output.size();
  return output.size() > 0;
}

Seconds TimelineLogs::last_printed(ProcessId id) const {
  const auto found = printers_.find(id);
  return found == printers_.end() ? 0 : found->second.last_time;
}

std::string TimelineLogs::last_lines_of(const std::string& name) const {
  const auto found = outputs_.find(name);
  return found == outputs_.end() ? "" : found->second.last_lines();
}

void TimelineLogs::finish(report::TimelineRecord& record) {
  record.cut_records = cut_records_;
  std::vector<const Output*> outputs;
  outputs.reserve(outputs_.size());
  for (auto& [name, output] : outputs_) {
    output.finish();
    outputs.push_back(&output);
  }
  write_history(record, outputs);
}

Descriptor open_log_in(const std::string& folder) {
  make_folder(folder);
  return open_to_append(join_path(folder, report::kSdkLog));
}

}  // namespace assertcat::run

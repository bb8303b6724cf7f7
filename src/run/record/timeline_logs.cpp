#include "run/record/timeline_logs.h"

#include <algorithm>
#include <fstream>

#include "report/log/json_cursor.h"
#include "report/log/record.h"
#include "report/log/run_record.h"
#include "run/system.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

void write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    text.remove_prefix(checked(write(file.get(), text.data(), text.size()), "write a run's log"));
  }
}

}  // namespace

TimelineLogs::TimelineLogs(std::string folder)
    : folder_(std::move(folder)),
      local_output_(open_log_in(folder_)),
      output_folder_(open_log_in(join_path(folder_, report::kOutputFolder))) {}

void TimelineLogs::append(Log log, std::string_view lines) const {
  write_all(log == Log::kLocalOutput ? local_output_ : output_folder_, lines);
}

bool TimelineLogs::set_aside_cut_record(std::string& line) const {
  std::string_view last;
  report::read_records(
      line, [&](const report::Record&) { last = {}; }, [&](std::string_view part) { last = part; });
  if (last.empty() || !report::JsonCursor(last).value().empty()) return false;
  write_all(open_to_append(join_path(folder_, report::kCutOffFile)), std::string(last) + '\n');
  line.resize(line.size() - last.size());
  return true;
}

Descriptor open_log_in(const std::string& folder) {
  make_folder(folder);
  return open_to_append(join_path(folder, report::kSdkLog));
}

std::string tail_of_file(const std::string& path) {
  constexpr std::streamoff kBytes = 2000;
  constexpr int kLines = 12;
  std::ifstream file(path, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kBytes));
  std::string tail(kBytes, '\0');
  tail.resize(file.read(tail.data(), kBytes).gcount());
  tail.erase(tail.find_last_not_of("\r\n") + 1);
  while (std::ranges::count(tail, '\n') >= kLines) tail.erase(0, tail.find('\n') + 1);
  return tail;
}

}  // namespace assertcat::run

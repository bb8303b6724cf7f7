// The logs in a timeline's folder: the SDKs' records, which all of its processes share, the output
// of each, and the history. A backend hands everything here. Everything throws Error.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "run/record/output.h"
#include "trees/descriptor.h"

namespace assertcat::run {

class TimelineLogs {
 public:
  // Where a process wrote: to the SDK's own log, or to a file in ANTITHESIS_OUTPUT_DIR.
  enum class Log { kLocalOutput, kOutputFolder };

  explicit TimelineLogs(std::string folder);

  [[nodiscard]] const std::string& folder() const { return folder_; }

  // Whole lines only, so that those of two processes never mix.
  void append(Log log, std::string_view lines) const;
  // An unreadable assertion fails the report, so a record that a kill cut off gets another file.
  void set_aside(std::string_view cut_record);
  // For the last line of a process that the run killed: moves a record that does not end from
  // there.
  void set_aside_cut_record(std::string& line);

  // Before the first print(). `name` is Start::output.
  void begin_output(ProcessId id, const std::string& name);
  // Any bytes of stdout or stderr, in the order in which they came. `time` never goes back.
  void print(ProcessId id, Seconds time, std::string_view text);
  // Before Listener::gone(). Gives whether the output has a file.
  bool end_output(ProcessId id);
  // 0 if it has printed nothing.
  [[nodiscard]] Seconds last_printed(ProcessId id) const;
  [[nodiscard]] std::string last_lines_of(const std::string& name) const;

  // Completes the outputs' files and the record, and writes the history.
  void finish(report::TimelineRecord& record);

 private:
  struct Printer {
    Output* output = nullptr;
    Seconds last_time = 0;
  };

  std::string folder_;
  Descriptor local_output_;
  Descriptor output_folder_;
  uint64_t cut_records_ = 0;
  std::map<std::string, Output> outputs_;
  std::map<ProcessId, Printer> printers_;
  size_t kept_ = 0;
};

// Makes `folder`, and opens the sdk.jsonl in it.
[[nodiscard]] Descriptor open_log_in(const std::string& folder);

}  // namespace assertcat::run

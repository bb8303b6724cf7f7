// The SDK logs in a timeline's folder, which all of its processes share. Everything throws Error.
#pragma once

#include <string>
#include <string_view>

#include "trees/descriptor.h"

namespace assertcat::run {

class TimelineLogs {
 public:
  // Where a process wrote: ANTITHESIS_SDK_LOCAL_OUTPUT, or a file in ANTITHESIS_OUTPUT_DIR.
  enum class Log { kLocalOutput, kOutputFolder };

  explicit TimelineLogs(std::string folder);

  // Whole lines only, so that those of two processes never mix.
  void append(Log log, std::string_view lines) const;

  // For the last line of a process that the run killed. An unreadable assertion fails the report,
  // so a record that does not end is moved from `line` to a file of its own. Gives whether one was.
  bool set_aside_cut_record(std::string& line) const;

 private:
  std::string folder_;
  Descriptor local_output_;
  Descriptor output_folder_;
};

// Makes `folder`, and opens the sdk.jsonl in it.
[[nodiscard]] Descriptor open_log_in(const std::string& folder);

// At most a dozen lines from the end of a file; "" if there is none.
[[nodiscard]] std::string tail_of_file(const std::string& path);

}  // namespace assertcat::run

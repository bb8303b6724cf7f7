// Where one command or service writes the SDK records that do not go through libvoidstar.so. Some
// SDKs truncate their file at start and one never flushes it, so they get a pseudo-terminal
// instead: it cannot be truncated, and stdio flushes it at each line. Scripts get a file in a
// folder of their own.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "report/log/record.h"
#include "run/record/timeline_logs.h"

namespace assertcat::run {

// Reads without waiting and hands out whole lines, so that two writers' lines never mix.
class LineReader {
 public:
  using Take = llvm::function_ref<void(std::string_view lines)>;

  explicit LineReader(Descriptor source) : source_(std::move(source)) {}

  [[nodiscard]] const Descriptor& source() const { return source_; }
  // Gives true if it stopped early, so that a writer that never pauses cannot starve the others.
  bool read_some(Take take);
  // Hands out all lines that are there, and gives what follows the last one.
  const std::string& read_all(Take take);

 private:
  Descriptor source_;
  std::string partial_;
};

inline constexpr std::string_view kSdkPipe = "sdk.pipe";

// Everything throws Error.
class SdkOutput {
 public:
  using Take = llvm::function_ref<void(const report::Record&)>;

  // `folder` is for ANTITHESIS_OUTPUT_DIR. A container, which has it at `mounted_at`, cannot reach
  // our terminals, so there kSdkPipe in the folder takes the place of one.
  SdkOutput(std::string folder, TimelineLogs& logs, std::string_view mounted_at = {});

  // For ANTITHESIS_SDK_LOCAL_OUTPUT.
  [[nodiscard]] const std::string& terminal_path() const { return terminal_path_; }
  [[nodiscard]] const Descriptor& terminal() const { return terminal_.source(); }

  // Each hands out some of the new records, without waiting.
  void read_terminal(Take take);
  void read_file(Take take);

  // SIGSTOP cuts a write to a terminal short, and the Python SDK does not write the rest. So before
  // a pause, the terminal's output is stopped at the end of a line, where writers block until
  // restart().
  void stop_between_records(Take take);
  void restart() const;

  // An SDK that cannot use the terminal says so in the process's output; see old_go_sdk.h.
  void note_printed(std::string_view text);
  // `name` is that of the command or service.
  void require_no_refusal(const std::string& name) const;

  // A line that is unfinished when a process ends by itself was not cut off by a later kill.
  void note_own_exit(Take take);
  // Once no writer is left: completes the timeline's logs.
  void close(bool was_killed, Take take);

 private:
  void preview(std::string_view lines, Take take);
  void log(TimelineLogs::Log log, std::string_view lines, Take take);

  TimelineLogs& logs_;
  std::string folder_;
  LineReader terminal_;
  std::string terminal_path_;
  Descriptor writing_end_;  // held open, or the terminal would hang up between two writers
  LineReader file_;
  // How often each line of the file, by its hash, was handed out before close() reads it again.
  std::unordered_map<size_t, int64_t> previewed_;
  bool exited_in_mid_line_ = false;
  bool was_refused_ = false;
};

}  // namespace assertcat::run

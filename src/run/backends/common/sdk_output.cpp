#include "run/backends/common/sdk_output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <termios.h>

#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "report/log/chunk_reader.h"
#include "report/log/run_record.h"
#include "run/system.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

using enum TimelineLogs::Log;

constexpr std::string_view kAction = "open a pseudo-terminal for the SDK's output";
constexpr int kTerminalFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;

std::string path_of_writing_end(const Descriptor& terminal) {
  checked(unlockpt(terminal.get()), kAction);
  std::array<char, 64> path{};
  if (ptsname_r(terminal.get(), path.data(), path.size()) != 0) fail_to(kAction);
  return path.data();
}

Descriptor open_in_raw_mode(const std::string& path) {
  Descriptor terminal(checked(open(path.c_str(), kTerminalFlags), kAction));
  termios mode{};
  checked(tcgetattr(terminal.get(), &mode), kAction);
  cfmakeraw(&mode);
  checked(tcsetattr(terminal.get(), TCSANOW, &mode), kAction);
  return terminal;
}

// Also for writing, or it would end between two writers.
Descriptor open_pipe_in(const std::string& folder) {
  make_folder(folder);
  const std::string path = join_path(folder, kSdkPipe);
  checked(mkfifo(path.c_str(), 0600), "make " + path);
  return Descriptor(checked(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "open " + path));
}

// Under root a service may change to any user, and must still be able to log.
void share_with_other_users(const Descriptor& file) {
  if (geteuid() == 0) checked(fchmod(file.get(), 0666), "let a service's user write its log");
}

void for_each_line(std::string_view lines, llvm::function_ref<void(std::string_view)> take) {
  for (size_t end = 0; (end = lines.find('\n')) != lines.npos; lines.remove_prefix(end + 1)) {
    take(lines.substr(0, end));
  }
}

size_t hash_of(std::string_view line) { return std::hash<std::string_view>()(line); }

}  // namespace

bool LineReader::read_some(Take take) {
  constexpr int kMaxReads = 32;
  std::array<char, 8192> block;
  for (int i = 0; i < kMaxReads; ++i) {
    const ssize_t size = read(source_.get(), block.data(), block.size());
    if (size <= 0) return false;
    std::string_view text(block.data(), size);
    if (const size_t last_break = text.rfind('\n'); last_break != text.npos) {
      take(partial_.append(text.substr(0, last_break + 1)));
      partial_.clear();
      text.remove_prefix(last_break + 1);
    }
    // Enough is kept of an overlong line for the report to say that it was one.
    if (partial_.size() <= report::kMaxLineBytes) partial_ += text;
  }
  return true;
}

const std::string& LineReader::read_all(Take take) {
  while (read_some(take)) {
  }
  return partial_;
}

SdkOutput::SdkOutput(std::string folder, TimelineLogs& logs, std::string_view mounted_at)
    : logs_(logs),
      folder_(std::move(folder)),
      terminal_(!mounted_at.empty()
                    ? open_pipe_in(folder_)
                    : Descriptor(checked(posix_openpt(kTerminalFlags | O_NONBLOCK), kAction))),
      file_(open_log_in(folder_)) {
  share_with_other_users(file_.source());
  if (!mounted_at.empty()) {
    terminal_path_ = join_path(mounted_at, kSdkPipe);
    return;
  }
  terminal_path_ = path_of_writing_end(terminal());
  writing_end_ = open_in_raw_mode(terminal_path_);
  share_with_other_users(writing_end_);
}

void SdkOutput::read_terminal(Take take) {
  terminal_.read_some([&](std::string_view lines) { log(kLocalOutput, lines, take); });
}

void SdkOutput::read_file(Take take) {
  file_.read_some([&](std::string_view lines) { preview(lines, take); });
}

void SdkOutput::stop_between_records(Take take) {
  // A script may never end its line.
  constexpr int kMaxTries = 1000;
  constexpr int kMaxSilenceMilliseconds = 250;
  const auto from_terminal = [&](std::string_view lines) { log(kLocalOutput, lines, take); };
  for (int i = 0; i < kMaxTries; ++i) {
    tcflow(writing_end_.get(), TCOOFF);
    if (terminal_.read_all(from_terminal).empty()) return;
    restart();
    pollfd more{terminal().get(), POLLIN};
    if (poll(&more, 1, kMaxSilenceMilliseconds) == 0) return;
  }
}

void SdkOutput::restart() const { tcflow(writing_end_.get(), TCOON); }

void SdkOutput::note_printed(std::string_view text) {
  was_refused_ |= contains(text, "Failed to truncate file at " + terminal_path_);
}

void SdkOutput::require_no_refusal(const std::string& name) const {
  if (!was_refused_) return;
  throw Error(fmt::format(
      "the assertions of a Go program are lost: its SDK is older than 0.8.0, it did not load "
      "libvoidstar.so, and the script {} starts it. Update the SDK, or start it with "
      "ANTITHESIS_SDK_LOCAL_OUTPUT=$ANTITHESIS_OUTPUT_DIR/sdk.jsonl",
      name));
}

void SdkOutput::note_own_exit(Take take) {
  const auto from_terminal = [&](std::string_view lines) { log(kLocalOutput, lines, take); };
  const auto from_file = [&](std::string_view lines) { preview(lines, take); };
  exited_in_mid_line_ |=
      !terminal_.read_all(from_terminal).empty() || !file_.read_all(from_file).empty();
}

void SdkOutput::close(bool was_killed, Take take) {
  const auto log_the_rest = [&](LineReader& reader, TimelineLogs::Log to) {
    std::string last = reader.read_all([&](std::string_view lines) { log(to, lines, take); });
    if (was_killed && !exited_in_mid_line_) logs_.set_aside_cut_record(last);
    if (!last.empty()) log(to, last + '\n', take);
  };
  log_the_rest(terminal_, kLocalOutput);
  // The file is logged only now, and from its start, as a script may have replaced it.
  const std::string path = join_path(folder_, report::kSdkLog);
  file_ = LineReader(Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
  log_the_rest(file_, kOutputFolder);
  unlink(path.c_str());
  unlink(join_path(folder_, kSdkPipe).c_str());
  rmdir(folder_.c_str());
}

void SdkOutput::preview(std::string_view lines, Take take) {
  for_each_line(lines, [&](std::string_view line) {
    ++previewed_[hash_of(line)];
    report::read_records(line, take);
  });
}

void SdkOutput::log(TimelineLogs::Log log, std::string_view lines, Take take) {
  for_each_line(lines, [&](std::string_view line) {
    const bool is_taken = log == kOutputFolder && previewed_[hash_of(line)]-- > 0;
    if (!is_taken) report::read_records(line, take);
  });
  logs_.append(log, lines);
}

}  // namespace assertcat::run

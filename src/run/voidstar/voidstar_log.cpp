#include <sys/inotify.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "run/system.h"
#include "run/voidstar/voidstar.h"
#include "support/atomic_file.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

struct Frame {
  uint64_t nanoseconds = 0;
  uint64_t stream = 0;
  std::string_view record;
  bool is_whole = false;
};

// `bytes` lie between one NUL and the next.
Frame frame_in(llvm::StringRef bytes) {
  const auto field = [&](uint64_t& value) {
    const bool is_read = !bytes.take_front(kVoidstarFieldBytes).getAsInteger(16, value);
    const bool is_whole = bytes.size() >= kVoidstarFieldBytes;
    bytes = bytes.substr(kVoidstarFieldBytes);
    return is_read && is_whole;
  };
  Frame frame;
  uint64_t length = 0;
  frame.is_whole =
      field(frame.nanoseconds) && field(frame.stream) && field(length) && length <= bytes.size();
  frame.record = bytes;
  return frame;
}

// Old versions of the C++ SDK leave line breaks in strings as they are.
void append_as_line(std::string_view record, std::string& lines) {
  if (record.find('\n') == record.npos) {
    lines += record;
  } else {
    bool is_in_string = false;
    bool is_escaped = false;
    for (const char c : record) {
      lines += c != '\n' ? std::string_view(&c, 1) : is_in_string ? "\\n" : " ";
      is_in_string ^= c == '"' && !is_escaped;
      is_escaped = c == '\\' && !is_escaped;
    }
  }
  lines += '\n';
}

// An engine in a virtual machine has another clock, whose times are of no use.
Seconds age_of(const Frame& frame, Seconds at_most) {
  const auto age = std::chrono::steady_clock::now().time_since_epoch() -
                   std::chrono::nanoseconds(frame.nanoseconds);
  const Seconds seconds = std::chrono::duration<Seconds>(age).count();
  return seconds >= 0 && seconds <= at_most ? seconds : 0;
}

void set_mode(const std::string& path, mode_t mode) {
  checked(chmod(path.c_str(), mode), "set the mode of " + path);
}

}  // namespace

bool shows_refusal_of_voidstar(std::string_view output) {
  return contains(output, "Can not load the Antithesis native library") ||
         contains(output, VOIDSTAR_LOST_RECORD);
}

VoidstarLog::VoidstarLog(std::string home, TimelineLogs& logs)
    : home_(std::move(home)),
      folder_(join_path(home_, "mounted")),
      logs_(logs),
      changes_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  make_folder(folder_);
  set_mode(home_, 0700);
  set_mode(folder_, 0777);
  const std::string path = join_path(folder_, VOIDSTAR_RECORDS);
  records_ = open_to_append(path);
  set_mode(path, 0666);
  inotify_add_watch(changes_.get(), path.c_str(), IN_MODIFY);
}

VoidstarLog::~VoidstarLog() {
  std::error_code ignored;
  std::filesystem::remove_all(home_, ignored);
}

std::string VoidstarLog::add(ProcessId id, uint64_t stream) {
  processes_[stream] = id;
  return fmt::format("{:016x}", stream);
}

void VoidstarLog::add_as_default(ProcessId id, uint64_t stream) {
  const std::string path = join_path(folder_, VOIDSTAR_DEFAULT_STREAM);
  write_file_atomically(path, add(id, stream));
  set_mode(path, 0644);
}

void VoidstarLog::read() {
  std::array<char, 4096> events;
  (void)!::read(changes_.get(), events.data(), events.size());
  // Only what is there by now, so that a writer that never pauses cannot starve the others.
  struct stat status{};
  checked(fstat(records_.get(), &status), "read the SDKs' records");
  const size_t kept = unread_.size();
  const off_t added = status.st_size - lseek(records_.get(), 0, SEEK_CUR);
  if (added <= 0) return;
  unread_.resize(kept + added);
  unread_.resize(kept + checked(::read(records_.get(), unread_.data() + kept, added),
                                "read the SDKs' records"));
}

void VoidstarLog::deliver(Seconds now, Listener& listener) {
  if (unread_.empty()) return;
  // The listener may bring us back here.
  const std::string bytes = std::exchange(unread_, {});
  std::string lines;
  for (std::string_view rest = bytes; !rest.empty();) {
    const size_t end = std::min(rest.find('\0', 1), rest.size());
    const Frame frame = frame_in(rest.substr(1, end - 1));
    if (frame.is_whole) {
      const auto found = processes_.find(frame.stream);
      const ProcessId id = found == processes_.end() ? kNoProcess : found->second;
      const Seconds time = std::max(now - age_of(frame, now), logs_.last_printed(id));
      const size_t start = lines.size();
      append_as_line(frame.record, lines);
      report::read_records(
          std::string_view(lines).substr(start, lines.size() - start - 1),
          [&](const report::Record& record) { listener.logged(id, record, time); });
    } else if (end == rest.size()) {
      unread_ = rest;
    } else {
      logs_.set_aside(frame.record);
    }
    rest.remove_prefix(end);
  }
  logs_.append(TimelineLogs::Log::kLocalOutput, lines);
}

void VoidstarLog::close() {
  if (!unread_.empty()) logs_.set_aside(frame_in(llvm::StringRef(unread_).substr(1)).record);
  unread_.clear();
}

}  // namespace assertcat::run

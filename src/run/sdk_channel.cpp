#include "run/sdk_channel.h"

#include <fcntl.h>
#include <termios.h>

#include <array>
#include <cstdlib>

#include "report/chunk_reader.h"
#include "run/system.h"

namespace assertcat::run {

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

SdkChannel open_sdk_channel() {
  constexpr std::string_view kAction = "open a pseudo-terminal for the SDK's output";
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Descriptor reading_end(checked(posix_openpt(kFlags | O_NONBLOCK), kAction));
  checked(unlockpt(reading_end.get()), kAction);
  std::array<char, 64> path{};
  if (ptsname_r(reading_end.get(), path.data(), path.size()) != 0) fail_to(kAction);
  Descriptor writing_end(checked(open(path.data(), kFlags), kAction));
  share_with_other_users(writing_end);
  termios mode{};
  checked(tcgetattr(writing_end.get(), &mode), kAction);
  cfmakeraw(&mode);
  checked(tcsetattr(writing_end.get(), TCSANOW, &mode), kAction);
  return {LineReader(std::move(reading_end)), std::move(writing_end), path.data()};
}

}  // namespace assertcat::run

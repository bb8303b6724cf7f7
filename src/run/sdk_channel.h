// Where one command's SDKs write. Some SDKs truncate their file at start and one never flushes it,
// so each gets a pseudo-terminal instead: it cannot be truncated, and stdio flushes it at each
// line.
#pragma once

#include <string>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "fs/descriptor.h"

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

struct SdkChannel {
  LineReader reader;
  Descriptor writing_end;  // held open, or the terminal would hang up between two writers
  std::string path;        // for ANTITHESIS_SDK_LOCAL_OUTPUT
};

// Throws Error.
[[nodiscard]] SdkChannel open_sdk_channel();

}  // namespace assertcat::run

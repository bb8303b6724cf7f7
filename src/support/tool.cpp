#include "support/tool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "support/error.h"

namespace assertcat {
namespace {

using llvm::StringRef;

// A child opens it by its path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {})
      : file_(memfd_create("tool", MFD_CLOEXEC)), path_(fmt::format("/proc/self/fd/{}", file_)) {
    if (file_ < 0) throw Error("cannot make a file in memory: " + llvm::sys::StrError());
    llvm::raw_fd_ostream(file_, /*shouldClose=*/false) << bytes;
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(file_); }

  [[nodiscard]] StringRef path() const { return path_; }

  [[nodiscard]] std::string read() const {
    const auto bytes = llvm::MemoryBuffer::getFile(path_);
    if (!bytes) throw Error("cannot read a tool's output: " + bytes.getError().message());
    return (*bytes)->getBuffer().str();
  }

 private:
  int file_;
  std::string path_;
};

}  // namespace

ToolResult run_tool(const std::vector<std::string>& words, const Environment& environment,
                    std::string_view input) {
  const auto program = llvm::sys::findProgramByName(words.front());
  if (!program) return {};
  const std::vector<std::string> variables = assignments_of(environment);
  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile errors;
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(
      *program, llvm::to_vector_of<StringRef>(words), llvm::to_vector_of<StringRef>(variables),
      {in.path(), out.path(), errors.path()}, 0, 0, &failure);
  if (status < 0) throw Error(fmt::format("cannot run {}: {}", words.front(), failure));
  return {status == 0, out.read(), errors.read()};
}

}  // namespace assertcat

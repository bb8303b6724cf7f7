#include "support/exhaustion.h"

#include <unistd.h>

#include <csignal>
#include <cstring>
#include <initializer_list>
#include <mutex>
#include <tuple>

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemAlloc.h>

namespace assertcat {
namespace {

// Allocates nothing. It does not unwind either, as Clang and C code may be on the stack.
[[noreturn]] void exit_with(const void* status, const char* cause) {
  static std::mutex first_thread_speaks;
  first_thread_speaks.lock();
  for (const char* text : {"error: ", cause, "\n"}) {
    std::ignore = write(STDERR_FILENO, text, std::strlen(text));
  }
  _exit(*static_cast<const int*>(status));
}

}  // namespace

void exit_on_exhaustion(int status) {
  static int exit_status = status;
  llvm::install_bad_alloc_error_handler(
      [](void* code, const char*, bool) {
        exit_with(code, "out of memory; allow more, or use fewer threads with -j");
      },
      &exit_status);
  llvm::install_out_of_memory_new_handler();
  llvm::install_fatal_error_handler(
      [](void* code, const char* cause, bool) { exit_with(code, cause); }, &exit_status);
  // Unlike an ignored signal, a handler does not pass to the programs that we start.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace assertcat

// grammars/CMakeLists.txt has tree-sitter and its grammars allocate with these.
extern "C" {
void* checked_malloc(size_t size) { return llvm::safe_malloc(size); }
void* checked_calloc(size_t count, size_t size) { return llvm::safe_calloc(count, size); }
void* checked_realloc(void* block, size_t size) { return llvm::safe_realloc(block, size); }
}

#include "trees/file_system.h"

#include <fmt/core.h>

namespace assertcat {

std::string describe_read_error(std::error_code error, uint64_t limit) {
  if (error != std::errc::file_too_large) return error.message();
  return fmt::format("the file is larger than the limit of {} MiB", limit >> 20);
}

}  // namespace assertcat

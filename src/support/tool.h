// Runs one of the user's own tools, such as git, to its end. Its streams are files in memory, so
// that no pipe can fill and no temporary folder is needed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/environment.h"

namespace assertcat {

struct ToolResult {
  bool is_ok = false;
  std::string output, errors;
};

// The first word is looked for on the PATH. A tool that is not there fails, and prints nothing.
// Throws Error if it cannot be started, or a signal ends it.
[[nodiscard]] ToolResult run_tool(const std::vector<std::string>& words,
                                  const Environment& environment, std::string_view input = {});

}  // namespace assertcat

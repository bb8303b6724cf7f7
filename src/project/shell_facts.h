// What a test command that is a shell script does with the platform's signals.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "trees/shebang.h"

namespace assertcat {

// Each number is a line of the script.
struct ShellFacts {
  std::vector<int> setup_signals;
  // `[ "$ANTITHESIS_STOP_FAULTS" ] && ...`, where the script exits with its status.
  std::optional<int> last_guard;
  // Where syntax that is not understood may hide a signal, or such a guard.
  std::optional<int> hides_setup, hides_guard;
};

// Empty for all but shell scripts.
[[nodiscard]] ShellFacts read_shell_facts(const Shebang& shebang, std::string_view script);

// Whether a line in any language spells out the JSON record that signals setup_complete.
[[nodiscard]] bool holds_setup_record(std::string_view line);

}  // namespace assertcat

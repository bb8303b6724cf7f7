#pragma once

#include <span>

#include "report/report.h"
#include "report/tally.h"

namespace assertcat::report {

// "log:line".
[[nodiscard]] std::string to_string(Position position, std::span<const Log> logs);

// Judges one message. `declaration` is the manifest's, if it has one; without one, `kinds` is not
// empty. Where a message has several kinds, each is judged on its own hits, and all must pass.
[[nodiscard]] Property judge(std::string_view message, const Declaration* declaration,
                             std::vector<KindTally> kinds, std::span<const Log> logs);

}  // namespace assertcat::report

// Where a timeline's faults come from: the seed, or a list such as that of an earlier timeline.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "run/plan/random.h"
#include "run/plan/settings.h"

namespace assertcat::run {

// Gives the next fault, by start, or nothing after the last.
using FaultSource = std::function<std::optional<TimedFault>()>;

// Every fault that the settings allow, in kinds that are drawn equally often. There are too many
// ways to split a large system into groups, so `random` picks some.
[[nodiscard]] std::vector<std::vector<Fault>> possible_faults(const Settings& settings,
                                                              Random& random);

[[nodiscard]] FaultSource random_faults(const Settings& settings, Random random);
[[nodiscard]] FaultSource listed_faults(std::vector<TimedFault> faults);

}  // namespace assertcat::run

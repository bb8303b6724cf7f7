// A fault is a plain value, and its span in a timeline's record says all that there is to it.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/log/run_record.h"

namespace assertcat::run {

enum class FaultType { kKill, kPause, kNetwork, kThrottle };
// In the order of FaultType.
inline constexpr std::array<std::string_view, 4> kFaultNames = {"kill", "pause", "network",
                                                                "throttle"};
inline const std::set kAllFaults = {FaultType::kKill, FaultType::kPause, FaultType::kNetwork,
                                    FaultType::kThrottle};

struct Fault {
  FaultType type = FaultType::kKill;
  std::string target;  // a service; of a cut between several, the first
  report::Effect effect;

  auto operator<=>(const Fault&) const = default;
};

// In seconds since the timeline's faults began, so that a slow setup shifts none of them.
struct TimedFault {
  Fault fault;
  double start = 0;
  double end = 0;

  auto operator<=>(const TimedFault&) const = default;
};

[[nodiscard]] report::Span::Type span_type_of(FaultType type);

// The faults that struck, by their start.
[[nodiscard]] std::vector<TimedFault> faults_in(const report::TimelineRecord& timeline);

}  // namespace assertcat::run

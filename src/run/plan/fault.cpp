#include "run/plan/fault.h"

#include <algorithm>

namespace assertcat::run {
namespace {

using report::Span;

constexpr std::array kSpanTypes = {Span::Type::kKill, Span::Type::kPause, Span::Type::kNetwork,
                                   Span::Type::kThrottle};

}  // namespace

Span::Type span_type_of(FaultType type) { return kSpanTypes[static_cast<size_t>(type)]; }

std::vector<TimedFault> faults_in(const report::TimelineRecord& timeline) {
  std::vector<TimedFault> faults;
  for (const Span& span : timeline.spans) {
    if (!span.is_fault()) continue;
    const auto type =
        static_cast<FaultType>(std::ranges::find(kSpanTypes, span.type) - kSpanTypes.begin());
    faults.push_back({{type, span.name, span.effect},
                      span.start - timeline.faults_began,
                      span.end - timeline.faults_began});
  }
  return faults;
}

}  // namespace assertcat::run

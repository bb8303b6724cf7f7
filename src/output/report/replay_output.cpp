#include "output/report/replay_output.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "output/report/output.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

std::string what_remains(const ReplayResult& result, const ReplayResult::Search& search) {
  if (result.faults.empty()) return "No fault is needed.";
  std::vector<std::string> phrases;
  phrases.reserve(result.faults.size());
  for (const Span& fault : result.faults) {
    phrases.push_back(fmt::format("{} at {:.2f} s, for {:.2f} s", fault.fault_text(), fault.start,
                                  fault.end - fault.start));
  }
  return fmt::format("It {} {} of the {}: {}.", search.is_minimal ? "needs" : "needs at most",
                     result.faults.size(), counted(search.faults_before, "fault"),
                     llvm::join(phrases, "; then "));
}

}  // namespace

std::string summary_of(const ReplayResult& result) {
  const std::string replays = counted(result.replays, "replay");
  const std::string subject = fmt::format("The failure of timeline {}", result.timeline);
  if (result.inconclusive == result.replays) {
    return fmt::format("No replay of timeline {} could be judged.", result.timeline);
  }
  std::string text = result.judged.empty() ? fmt::format("Timeline {} failed in {} of {}",
                                                         result.timeline, result.failed, replays)
                     : result.failed == 0
                         ? fmt::format("{} did not come back in {}", subject, replays)
                         : fmt::format("{} came back in {} of {}", subject, result.failed, replays);
  if (result.inconclusive > 0) text += fmt::format(" ({} not judged)", result.inconclusive);
  if (!result.search) return text + '.';
  if (result.failed == 0) return text + ", so there is nothing to shrink.";
  return fmt::format("{}. {}", text, what_remains(result, *result.search));
}

void print_text(const Terminal& out, const ReplayResult& result) {
  for (const Property& property : result.failures) print_in_full(out, property);
  const Paint paint = result.failed > 0                       ? Paint::kRed
                      : result.inconclusive == result.replays ? Paint::kYellow
                                                              : Paint::kGreen;
  out.stream << out.paint(paint, printable(summary_of(result))) << '\n';
}

}  // namespace assertcat::report

#include "manifest/waivers.h"

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include "support/text.h"

namespace assertcat {

std::vector<Declaration> with_waivers(std::vector<Declaration> declarations,
                                      std::span<const Waiver> waivers) {
  llvm::DenseMap<llvm::StringRef, llvm::StringRef> reasons;
  for (const Waiver& waiver : waivers) reasons[waiver.message] = waiver.reason;
  for (Declaration& declaration : declarations)
    declaration.waiver = reasons.lookup(declaration.message);
  return declarations;
}

std::vector<std::string> unused_waivers(std::span<const Waiver> waivers,
                                        std::span<const std::string_view> messages) {
  if (waivers.empty()) return {};
  const llvm::DenseSet<llvm::StringRef> known(messages.begin(), messages.end());
  std::vector<std::string> warnings;
  for (const Waiver& waiver : waivers) {
    if (known.contains(waiver.message)) continue;
    constexpr size_t kMaxSuggestions = 20;  // each compares every message
    const std::string_view near =
        warnings.size() < kMaxSuggestions ? nearest(waiver.message, messages) : "";
    warnings.push_back(fmt::format(
        "the waiver of {} matches no assertion; {}", in_quotes(waiver.message),
        near.empty() ? "remove it from the settings" : "did you mean " + in_quotes(near) + '?'));
  }
  return warnings;
}

}  // namespace assertcat

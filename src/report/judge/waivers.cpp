#include "report/judge/waivers.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include "manifest/waivers.h"

namespace assertcat::report {

void apply_waivers(const Sources& sources, Judgement& judged) {
  llvm::DenseMap<llvm::StringRef, llvm::StringRef> reasons;
  for (const Declaration& declaration : sources.declarations) {
    if (!declaration.waiver.empty()) reasons.try_emplace(declaration.message, declaration.waiver);
  }
  // Another manifest may be of a configuration in which it can be reached.
  for (const Declaration& declaration : sources.declarations) {
    if (declaration.waiver.empty()) reasons.erase(declaration.message);
  }
  for (const Waiver& waiver : sources.waivers) reasons[waiver.message] = waiver.reason;
  if (reasons.empty()) return;

  std::vector<std::string_view> messages;
  for (Property& property : judged.properties) {
    if (property.is_default) continue;
    messages.emplace_back(property.message);
    property.waiver = reasons.lookup(property.message);
    if (property.passed || property.waiver.empty()) continue;
    property.is_waived = property.hits() == 0 || property.kind == Kind::kSometimes;
    property.passed = property.is_waived;
    if (!property.is_waived) property.reason += "; a waiver excuses no violation";
  }
  judged.append({.warnings = unused_waivers(sources.waivers, messages)});
}

}  // namespace assertcat::report

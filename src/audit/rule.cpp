#include "audit/rule.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/rules/rules.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::audit {

std::span<const Rule* const> all_rules() {
  static constexpr std::array kRules = {
      &kBadDockerfile,       &kUnfollowedStep,    &kMissingCatalog,
      &kEmptyCatalog,        &kBrokenEntry,       &kUnreadableSource,
      &kSyntaxError,         &kSdkCompiledOut,    &kNotRead,
      &kUncatalogedFile,     &kHiddenAssertions,  &kDanglingLink,
      &kPlatformVariable,    &kManifestNotLoaded, &kConflictingKinds,
      &kEmptyMessage,        &kBadCall,           &kDynamicMessage,
      &kPlatformMisses,      &kConstantCondition, &kDuplicateMessage,
      &kInactiveSite,        &kUnknownRule,       &kUnknownPrefix,
      &kNotExecutable,       &kMissingShebang,    &kBadInterpreter,
      &kBrokenCommand,       &kMisplacedCommand,  &kSetupCompleteInCommand,
      &kCommandAsEntrypoint, &kNoDriver,          &kStopFaultsGuard,
      &kWrongArchitecture,   &kMissingLibrary,    &kBadImport,
      &kSdkMissing,          &kPythonTooOld,      &kUncatalogedProgram,
      &kMissingSymbols,      &kComposeImage,      &kComposeHostname,
      &kComposeNetwork,      &kComposeLogging,    &kComposeVariable,
      &kComposeMount,        &kRemovedProperty,   &kAddedProperty,
      &kRewordedProperty,    &kChangedKind};
  return kRules;
}

const Rule* find_rule(std::string_view id) {
  const auto found = std::ranges::find(all_rules(), id, &Rule::id);
  return found == all_rules().end() ? nullptr : *found;
}

std::string describe_unknown_rule(std::string_view id) {
  std::vector<std::string_view> ids;
  for (const Rule* rule : all_rules()) ids.push_back(rule->id);
  std::string_view suggestion = nearest(id, ids);
  for (const std::string_view known : ids) {
    if (suggestion.empty() && id.size() > 3 && contains(known, id)) suggestion = known;
  }
  return fmt::format("there is no rule {}; {}", in_quotes(id),
                     suggestion.empty() ? "`assertcat explain` lists them"
                                        : fmt::format("did you mean `{}`?", suggestion));
}

Rules rules_named(std::span<const std::string> ids) {
  Rules rules;
  for (const std::string& list : ids) {
    for (const llvm::StringRef id : llvm::split(list, ',')) {
      if (id.trim().empty()) continue;
      rules.push_back(find_rule(id.trim()));
      if (rules.back() == nullptr) throw Error(describe_unknown_rule(id.trim()));
    }
  }
  return rules;
}

}  // namespace assertcat::audit

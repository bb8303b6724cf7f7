// A rule is its check and its documentation, in one file below rules/. `assertcat explain`,
// docs/rules.md and the "why" of a finding all come from that text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/facts.h"
#include "audit/finding.h"

namespace assertcat::audit {

enum class Topic { kCatalog, kAssertions, kCommands, kPrograms, kCompose, kBaseline };

// What a comment `assertcat: ignore[RULE]` must stand on.
enum class Suppression { kOnTheCall, kInTheFile, kNever };

struct Rule {
  std::string_view id;
  Severity severity;
  Topic topic;
  Suppression suppression = Suppression::kOnTheCall;
  Premise premise = Premise::kSource;
  About about = About::kFile;
  std::string_view summary;  // one line
  std::string_view why;      // a sentence or two, printed with the finding
  std::string_view details;  // exactly when it fires, in Markdown
  std::string_view example_language;
  std::string_view bad;
  std::string_view good;
  // A rule has the first if it judges each tree by itself, and the second if it compares them.
  void (*check)(const Facts& facts, const Project& project, Findings& findings) = nullptr;
  void (*compare)(const Facts& facts, Findings& findings) = nullptr;
};

using Rules = std::vector<const Rule*>;

// In the order in which findings are shown: causes before their effects.
[[nodiscard]] std::span<const Rule* const> all_rules();

[[nodiscard]] const Rule* find_rule(std::string_view id);

// "there is no rule ...", with the nearest one.
[[nodiscard]] std::string describe_unknown_rule(std::string_view id);

// Each text is one id, or several with commas between. Throws Error for an unknown one.
[[nodiscard]] Rules rules_named(std::span<const std::string> ids);

}  // namespace assertcat::audit

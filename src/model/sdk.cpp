#include "model/sdk.h"

#include <algorithm>
#include <array>

namespace assertcat {
namespace {

using enum Kind;
using enum Operands;

constexpr bool kMaximize = true;
constexpr bool kMinimize = false;

constexpr auto kAssertions = std::to_array<Assertion>({
    {"always", "ALWAYS", "always", "Always", kAlways, kCondition},
    {"always_or_unreachable", "ALWAYS_OR_UNREACHABLE", "alwaysOrUnreachable", "AlwaysOrUnreachable",
     kAlwaysOrUnreachable, kCondition},
    {"sometimes", "SOMETIMES", "sometimes", "Sometimes", kSometimes, kCondition},
    {"reachable", "REACHABLE", "reachable", "Reachable", kReachable, kNone},
    {"unreachable", "UNREACHABLE", "unreachable", "Unreachable", kUnreachable, kNone},
    {"always_greater_than", "ALWAYS_GREATER_THAN", "alwaysGreaterThan", "AlwaysGreaterThan",
     kAlways, kLeftRight, kMinimize},
    {"always_greater_than_or_equal_to", "ALWAYS_GREATER_THAN_OR_EQUAL_TO",
     "alwaysGreaterThanOrEqualTo", "AlwaysGreaterThanOrEqualTo", kAlways, kLeftRight, kMinimize},
    {"always_less_than", "ALWAYS_LESS_THAN", "alwaysLessThan", "AlwaysLessThan", kAlways,
     kLeftRight, kMaximize},
    {"always_less_than_or_equal_to", "ALWAYS_LESS_THAN_OR_EQUAL_TO", "alwaysLessThanOrEqualTo",
     "AlwaysLessThanOrEqualTo", kAlways, kLeftRight, kMaximize},
    {"sometimes_greater_than", "SOMETIMES_GREATER_THAN", "sometimesGreaterThan",
     "SometimesGreaterThan", kSometimes, kLeftRight, kMaximize},
    {"sometimes_greater_than_or_equal_to", "SOMETIMES_GREATER_THAN_OR_EQUAL_TO",
     "sometimesGreaterThanOrEqualTo", "SometimesGreaterThanOrEqualTo", kSometimes, kLeftRight,
     kMaximize},
    {"sometimes_less_than", "SOMETIMES_LESS_THAN", "sometimesLessThan", "SometimesLessThan",
     kSometimes, kLeftRight, kMinimize},
    {"sometimes_less_than_or_equal_to", "SOMETIMES_LESS_THAN_OR_EQUAL_TO",
     "sometimesLessThanOrEqualTo", "SometimesLessThanOrEqualTo", kSometimes, kLeftRight, kMinimize},
    {"always_some", "ALWAYS_SOME", "alwaysSome", "AlwaysSome", kAlways, kNamedBools, kMinimize},
    {"sometimes_all", "SOMETIMES_ALL", "sometimesAll", "SometimesAll", kSometimes, kNamedBools,
     kMaximize},
});

// In the order of Kind.
constexpr auto kKinds = std::to_array<KindTraits>({
    {"always", "Always", "always", true},
    {"always_or_unreachable", "AlwaysOrUnreachable", "always", false},
    {"sometimes", "Sometimes", "sometimes", true},
    {"reachable", "Reachable", "reachability", true},
    {"unreachable", "Unreachable", "reachability", false},
});

}  // namespace

std::string_view name_of(Language language) {
  constexpr std::array kNames = {"python", "cpp", "java", "dotnet", "javascript"};
  return kNames[static_cast<size_t>(language)];
}

std::string_view title_of(Language language) {
  constexpr std::array kTitles = {"Python", "C++", "Java", ".NET", "JavaScript"};
  return kTitles[static_cast<size_t>(language)];
}

const KindTraits& traits_of(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

std::optional<Kind> kind_of(std::string_view assert_type, bool must_hit) {
  if (assert_type == "always") return must_hit ? kAlways : kAlwaysOrUnreachable;
  if (assert_type == "reachability") return must_hit ? kReachable : kUnreachable;
  if (assert_type == "sometimes") return kSometimes;
  return std::nullopt;
}

std::string_view describe(LeftOut why) {
  switch (why) {
    case LeftOut::kOptionalSometimes:
      return "a raw `sometimes` that need not be hit";
    case LeftOut::kIfConstexpr:
      return "in a branch of `if constexpr`";
    case LeftOut::kSomeJavaReleases:
      return "in a class that only some releases of Java load";
    case LeftOut::kDefaultArgument:
      return "in a default argument";
    case LeftOut::kMemberInitializer:
      return "in a default member initializer";
    case LeftOut::kOtherPlatform:
      return "in a file for another platform";
    case LeftOut::kOrphanHeader:
      return "in a header that nothing includes";
    case LeftOut::kTemplate:
      return "in a template";
    case LeftOut::kUnevaluatedOperand:
      return "in an operand that is not evaluated";
    case LeftOut::kNotBuilt:
      return "the compile commands do not build it";
    case LeftOut::kNo:
      break;
  }
  return "";
}

std::optional<RawForm> raw_form(std::string_view assert_type, bool must_hit) {
  const std::optional<Kind> kind = kind_of(assert_type, must_hit);
  if (!kind) return std::nullopt;
  // No kind stands for it, and declaring it as Sometimes would make it one that must be hit.
  const bool is_optional_sometimes = traits_of(*kind).must_hit != must_hit;
  return RawForm{*kind, is_optional_sometimes ? LeftOut::kOptionalSometimes : LeftOut::kNo};
}

std::string_view Assertion::name_in(Language language) const {
  return std::array{python, cpp, java, dotnet, java}[static_cast<size_t>(language)];
}

size_t Assertion::message_index() const {
  return operands == kNone ? 0 : operands == kLeftRight ? 2 : 1;
}

std::string_view Assertion::guidance_type() const {
  return operands == kLeftRight ? "numeric" : operands == kNamedBools ? "boolean" : "";
}

std::span<const Assertion> sdk_assertions() { return kAssertions; }

const Assertion* find_assertion(Language language, std::string_view name) {
  const auto* found = std::ranges::find_if(
      kAssertions, [&](const Assertion& row) { return row.name_in(language) == name; });
  return found != kAssertions.end() ? found : nullptr;
}

}  // namespace assertcat

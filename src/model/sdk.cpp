#include "model/sdk.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/StringExtras.h>

namespace assertcat {
namespace {

using enum Kind;
using enum Operands;

constexpr bool kMaximize = true;
constexpr bool kMinimize = false;

constexpr auto kAssertions = std::to_array<Assertion>({
    {"always", kAlways, kCondition},
    {"always_or_unreachable", kAlwaysOrUnreachable, kCondition},
    {"sometimes", kSometimes, kCondition},
    {"reachable", kReachable, kNone},
    {"unreachable", kUnreachable, kNone},
    {"always_greater_than", kAlways, kLeftRight, kMinimize},
    {"always_greater_than_or_equal_to", kAlways, kLeftRight, kMinimize},
    {"always_less_than", kAlways, kLeftRight, kMaximize},
    {"always_less_than_or_equal_to", kAlways, kLeftRight, kMaximize},
    {"sometimes_greater_than", kSometimes, kLeftRight, kMaximize},
    {"sometimes_greater_than_or_equal_to", kSometimes, kLeftRight, kMaximize},
    {"sometimes_less_than", kSometimes, kLeftRight, kMinimize},
    {"sometimes_less_than_or_equal_to", kSometimes, kLeftRight, kMinimize},
    {"always_some", kAlways, kNamedBools, kMinimize},
    {"sometimes_all", kSometimes, kNamedBools, kMaximize},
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
    case LeftOut::kBuildConstraint:
      return "under a build constraint that is off";
    case LeftOut::kCfgOff:
      return "under a `cfg` that is off";
    case LeftOut::kCfgUnknown:
      return "under a `cfg` that may be off";
    case LeftOut::kOnlyInTests:
      return "only in tests";
    case LeftOut::kNotLinked:
      return "no program is built from it";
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

size_t Assertion::message_index() const {
  return operands == kNone ? 0 : operands == kLeftRight ? 2 : 1;
}

std::string_view Assertion::guidance_type() const {
  return operands == kLeftRight ? "numeric" : operands == kNamedBools ? "boolean" : "";
}

std::span<const Assertion> sdk_assertions() { return kAssertions; }

Spellings::Spellings(Case letter_case, std::string_view prefix) {
  for (const Assertion& assertion : kAssertions) {
    const llvm::StringRef name = assertion.name;
    names_.push_back(std::string(prefix) +
                     (letter_case == Case::kSnake ? name.str()
                      : letter_case == Case::kUpper
                          ? name.upper()
                          : llvm::convertToCamelFromSnakeCase(name, letter_case == Case::kPascal)));
  }
}

std::string_view Spellings::of(const Assertion& assertion) const {
  return names_[&assertion - kAssertions.data()];
}

const Assertion* Spellings::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  return found != names_.end() ? &kAssertions[found - names_.begin()] : nullptr;
}

}  // namespace assertcat

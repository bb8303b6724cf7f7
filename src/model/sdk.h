// The one description of the SDKs' assertions. Front ends, the manifest and verdicts all read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat {

enum class Kind { kAlways, kAlwaysOrUnreachable, kSometimes, kReachable, kUnreachable };

struct KindTraits {
  std::string_view name;  // in our own output
  std::string_view display_type;
  std::string_view assert_type;
  bool must_hit;
};

[[nodiscard]] const KindTraits& traits_of(Kind kind);
[[nodiscard]] inline std::string_view name_of(Kind kind) { return traits_of(kind).name; }

// The kind of a raw call or a logged record. Its `display_type` is free text and says nothing.
[[nodiscard]] std::optional<Kind> kind_of(std::string_view assert_type, bool must_hit);

// Why the manifest leaves a site out. Where readings of one site differ, the earliest here wins.
enum class LeftOut : uint8_t {
  kNo,
  kOptionalSometimes,
  kIfConstexpr,
  kSomeJavaReleases,
  kDefaultArgument,
  kMemberInitializer,
  kOtherPlatform,
  kOrphanHeader,
  kTemplate,
  kUnevaluatedOperand,
  kNotBuilt,
  kBuildConstraint,
  kCfgOff,
  kCfgUnknown,
  kOnlyInTests,
  kNotLinked,
};

// As in "in a template"; "" for kNo.
[[nodiscard]] std::string_view describe(LeftOut why);

// What a raw call declares, in every language.
struct RawForm {
  Kind kind;
  LeftOut left_out = LeftOut::kNo;
};

[[nodiscard]] std::optional<RawForm> raw_form(std::string_view assert_type, bool must_hit);

// What a call passes before its message.
enum class Operands { kNone, kCondition, kLeftRight, kNamedBools };

struct Assertion {
  std::string_view name;  // in snake case
  Kind kind;
  Operands operands;
  bool maximize = false;  // the direction of guidance

  [[nodiscard]] size_t message_index() const;
  // "numeric" or "boolean" for the rich assertions, else "".
  [[nodiscard]] std::string_view guidance_type() const;
};

[[nodiscard]] std::span<const Assertion> sdk_assertions();

// How one SDK writes the assertions' names.
class Spellings {
 public:
  enum class Case { kSnake, kUpper, kCamel, kPascal };

  explicit Spellings(Case letter_case, std::string_view prefix = {});

  [[nodiscard]] std::string_view of(const Assertion& assertion) const;
  [[nodiscard]] const Assertion* find(std::string_view name) const;

 private:
  std::vector<std::string> names_;  // in the order of sdk_assertions()
};

inline constexpr std::string_view kDefaultCatalog = "/opt/antithesis/catalog";
inline constexpr std::string_view kDefaultTemplates = "/opt/antithesis/test/v1";
inline constexpr std::string_view kManifestVariable = "ANTITHESIS_ASSERTION_CATALOG";

}  // namespace assertcat

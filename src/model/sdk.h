// The one description of the SDKs' assertions. Front ends, the manifest and verdicts all read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace assertcat {

// JavaScript is known by name only: the platform catalogs it, and we say that we did not.
enum class Language : uint8_t { kPython, kCpp, kJava, kDotnet, kJavaScript };

[[nodiscard]] std::string_view name_of(Language language);   // as in JSON: "cpp"
[[nodiscard]] std::string_view title_of(Language language);  // as in prose: "C++"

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
  std::string_view python, cpp, java, dotnet;
  Kind kind;
  Operands operands;
  bool maximize = false;  // the direction of guidance

  [[nodiscard]] std::string_view name_in(Language language) const;
  [[nodiscard]] size_t message_index() const;
  // "numeric" or "boolean" for the rich assertions, else "".
  [[nodiscard]] std::string_view guidance_type() const;
};

[[nodiscard]] std::span<const Assertion> sdk_assertions();
[[nodiscard]] const Assertion* find_assertion(Language language, std::string_view name);

inline constexpr std::string_view kDefaultCatalog = "/opt/antithesis/catalog";
inline constexpr std::string_view kDefaultTemplates = "/opt/antithesis/test/v1";
inline constexpr std::string_view kManifestVariable = "ANTITHESIS_ASSERTION_CATALOG";

}  // namespace assertcat

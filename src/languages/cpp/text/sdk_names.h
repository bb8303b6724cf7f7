// The words of the two SDKs that this front end reads. C++ may use either.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/sdk.h"

namespace assertcat::cpp {

enum class Sdk { kCpp, kC };

inline constexpr std::string_view kRawFunction = "assert_raw";
inline constexpr std::string_view kRawMacro = "ANTITHESIS_ASSERT_RAW";
inline constexpr std::string_view kSetupFunction = "setup_complete";
inline constexpr std::string_view kSetupFunctionOfC = "antithesis_setup_complete";
inline constexpr std::string_view kOffSwitch = "NO_ANTITHESIS_SDK";
inline constexpr std::string_view kCGuard = "ANTITHESIS_SDK_C_H";
// Gives the C SDK's macros the names of the C++ SDK's as well.
inline constexpr std::string_view kShortNamesSwitch = "ANTITHESIS_SDK_SHORT_NAMES";

// The SDK whose header has this path's file name.
[[nodiscard]] std::optional<Sdk> sdk_with_header(std::string_view path);
[[nodiscard]] bool names_sdk_header(std::string_view text);
// Those of its own includes that bring macros which its users may lean on.
[[nodiscard]] std::span<const std::string_view> includes_of(Sdk sdk);

[[nodiscard]] std::span<const std::string_view> macros_of(Sdk sdk);
// Null unless it is a macro of either SDK.
[[nodiscard]] const Assertion* assertion_named(std::string_view name);
[[nodiscard]] bool is_macro_of_c_sdk(std::string_view name);
// The C SDK has no rich assertions.
[[nodiscard]] bool is_in_c_sdk(const Assertion& assertion);

}  // namespace assertcat::cpp

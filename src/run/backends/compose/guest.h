// What this program does inside containers. It is static, so it needs nothing from their images.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace assertcat::run::compose {

inline constexpr std::string_view kGuestCommand = "in-container";

// `arguments` follow kGuestCommand. Gives the exit status. Throws Error.
[[nodiscard]] int run_as_guest(std::span<const char* const> arguments);

// The executable that ANTITHESIS_STOP_FAULTS names.
[[nodiscard]] std::string stop_faults_script();

}  // namespace assertcat::run::compose

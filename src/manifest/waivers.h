// A waived declaration stays out of the file that the SDK loads, and is kept in one beside it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/manifest.h"
#include "model/waiver.h"

namespace assertcat {

inline constexpr std::string_view kWaivedFile = "waived.json";

// Gives each declaration the reason of its waiver.
[[nodiscard]] std::vector<Declaration> with_waivers(std::vector<Declaration> declarations,
                                                    std::span<const Waiver> waivers);

// A warning for each waiver whose message is none of `messages`.
[[nodiscard]] std::vector<std::string> unused_waivers(std::span<const Waiver> waivers,
                                                      std::span<const std::string_view> messages);

}  // namespace assertcat

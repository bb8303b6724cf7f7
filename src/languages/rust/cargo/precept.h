// The crate precept has assertion macros of its own. With its feature `antithesis`, a program sends
// the platform the same records for them as the SDK would.
#pragma once

#include <span>

#include "languages/rust/cargo/packages.h"

namespace assertcat::rust {

inline constexpr std::string_view kPreceptCrate = "precept";

[[nodiscard]] std::span<const DescribedWrapper> precept_macros();

// Sets `asserts_through_precept`, once the features are selected. False if no package does.
bool mark_users_of_precept(Packages& packages);

}  // namespace assertcat::rust

#pragma once

#include <span>
#include <string>
#include <vector>

#include "languages/rust/cargo/cfg.h"

namespace assertcat::rust {

// Turns features and dependencies on, as one `cargo build` of all the programs would. Each of
// `requested` is a value of --features. Gives the names among them that no package has.
std::vector<std::string> select_features(Packages& packages, std::span<const std::string> requested,
                                         Cfg& cfg);

}  // namespace assertcat::rust

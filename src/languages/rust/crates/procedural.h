// A procedural macro is a program, and scanning runs none. All that can be told is which of them
// may write an assertion.
#pragma once

#include "languages/rust/crates/program.h"

namespace assertcat::rust {

struct ProceduralMacros {
  std::vector<StringRef> names;
  Location assertion;  // the first in their crate
};

// Those among a package's files that may write one of these names.
[[nodiscard]] ProceduralMacros find_procedural_macros(const std::vector<File*>& files,
                                                      const Suspects& asserting);

// Binds those at the crate's root. Its own calls are templates, and are no sites.
void collect_procedural_macros(Program& program, Crate& crate);

// One observation for each crate whose macros are used and not described.
void report_procedural_macros(Program& program);

}  // namespace assertcat::rust

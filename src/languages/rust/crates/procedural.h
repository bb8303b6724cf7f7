// A procedural macro is a program, and scanning runs none. All that can be told is which of them
// may write an assertion.
#pragma once

#include "languages/rust/crates/program.h"

namespace assertcat::rust {

// Binds those at the crate's root. Its own calls are templates, and are no sites.
void collect_procedural_macros(Program& program, Crate& crate);

// One observation for each crate whose macros are used and not described.
void report_procedural_macros(Program& program);

}  // namespace assertcat::rust

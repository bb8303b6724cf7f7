#pragma once

#include "languages/rust/sites/expander.h"

namespace assertcat::rust {

// Adds a site or an unresolved row for each call of the SDK. The crates must be linked.
void add_sites(Program& program, Expander& expander, const Workers& workers);

}  // namespace assertcat::rust

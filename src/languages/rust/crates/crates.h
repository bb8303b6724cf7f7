// Makes a crate of each target that matters, and tells which of them end up in a program.
#pragma once

#include <vector>

#include "languages/rust/crates/program.h"

namespace assertcat::rust {

// Hands their calls to `expand`. A file that no `mod` has led to by then is a crate of its own.
void collect_crates(Program& program, Packages& packages,
                    llvm::function_ref<void(std::vector<Call>)> expand);

// Reads modules until it is known which of `asserting` are linked. Gives the names of the crates
// whose mention, in code that is still not walked, could change that.
[[nodiscard]] std::vector<StringRef> settle_links(Program& program,
                                                  const std::vector<const Crate*>& asserting);

// Sets each crate's `left_out`. Expansions may name crates too, so this comes after them.
void link_crates(Program& program);

}  // namespace assertcat::rust
